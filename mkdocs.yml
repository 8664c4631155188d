# `make docs` gathers the pages, and the files that they link to, in build/manual.
site_name: kentropy
docs_dir: build/manual
site_dir: build/site
strict: true
exclude_docs: results/published/tables/*.md
# So that the pages can be read from the disk. Search needs a server.
use_directory_urls: false
validation: {anchors: warn, omitted_files: warn, unrecognized_links: warn}

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]

markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            separate_signature: true
            merge_init_into_class: true
            members_order: source
            filters: ["!^_"]
            docstring_section_style: list

nav:
  - Home: README.md
  - Start: [docs/tutorial.md, docs/choosing.md, docs/glossary.md]
  - Select rows:
      - docs/jobs.md
      - docs/command.md
      - docs/tables.md
      - docs/large-data.md
      - docs/python.md
      - docs/reference.md
      - docs/kernels.md
      - Examples: [examples/README.md, examples/columns.md]
  - Other tools: [docs/baselines.md, docs/committee.md, docs/typicality.md]
  - Run experiments: [docs/configuration.md, docs/own-code.md, docs/paper.md, docs/clusters.md]
  - Check and share: [docs/auditing.md, docs/archives.md, docs/results.md]
  - How it works: [docs/method.md, docs/scales.md, docs/exact.md, docs/proofs.md]
  - Evidence:
      - docs/benchmarks.md
      - benchmarks/README.md
      - docs/studies/README.md
      - docs/studies/grid.md
      - docs/studies/fidelity.md
      - docs/studies/comparison.md
      - docs/studies/checks.md
      - docs/studies/labelling.md
  - The project: [CHANGELOG.md, docs/contributing.md]
