name: kentropy
# Without `nodefaults`, which conda 26.7 takes for the name of a channel and fails to find.
channels: [conda-forge]
dependencies:
  - python>=3.11,<3.14
  - pip
  - pip:
      - --editable .[cluster,graphs,molecules]
