site_name: Noria and Wavelength
site_description: Unofficial reinforcement-learning environments for two board games
theme: readthedocs
strict: true
validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn

nav:
  - Start here: index.md
  - The games:
      - noria.md
      - wavelength.md
      - decks.md
      - playing.md
  - Research:
      - environments.md
      - recipes.md
      - players.md
      - training.md
      - learning.md
      - language.md
      - tournaments.md
      - results.md
  - Extending:
      - new-game.md
      - architecture.md
      - formats.md
      - reference.md

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            heading_level: 3
            show_root_heading: true
            show_source: false
            members_order: source
            docstring_section_style: list
