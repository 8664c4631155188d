name: kentropy
channels: [conda-forge, nodefaults]
dependencies:
  - python>=3.11,<3.14
  - pip
  - pip:
      - --editable .[cluster,graphs,molecules]
