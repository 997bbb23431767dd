site_name: COURSE_NAME
site_description: A course whose code runs in the reader's browser.

theme:
  name: material
  font: false
  favicon: favicon.svg
  features: [navigation.footer, toc.integrate]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: { icon: material/weather-night, name: Switch to the dark theme }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: { icon: material/white-balance-sunny, name: Switch to the light theme }

extra:
  generator: false

plugins:
  - search
  - varinf:
      # Readers' work is saved under this, so keep it once the course is published.
      id: COURSE_ID
      # The modules and packages in py/ that cells may import.
      python: [roots]
      # The package in py/ that has a file for each stepper.
      steppers: steppers
      # Beyond NumPy, SciPy, Matplotlib and scikit-learn: see README.md.
      packages: []
      languages: { en: English }

markdown_extensions:
  - admonition
  - attr_list
  - def_list
  - md_in_html
  - tables
  - pymdownx.arithmatex: { generic: true }
  - pymdownx.details
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 2 }

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - Lessons:
      - lessons/square-roots.md
