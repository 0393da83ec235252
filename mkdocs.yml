site_name: archiver
site_description: The manual of archiver, an archival web crawler
site_dir: build/site
strict: true

theme:
  name: material
  font: false # the theme would load its fonts from Google
  icon:
    logo: material/archive
  palette:
    primary: teal
  features: [navigation.sections, navigation.footer, content.code.copy, search.highlight]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - walkthrough.md
  - guides/app.md
  - guides/app-server.md
  - Guides:
      - Harvest:
          - guides/selective.md
          - guides/seeds.md
          - guides/scripts.md
          - guides/logins.md
          - guides/steering.md
          - guides/traps.md
          - guides/deduplication.md
          - guides/import.md
      - Check a harvest:
          - guides/report.md
          - guides/verdicts.md
          - guides/qa.md
          - guides/why.md
      - Give access:
          - guides/replay.md
          - guides/search.md
          - guides/takedowns.md
          - guides/export.md
      - Other kinds of crawl:
          - guides/national.md
          - guides/focused.md
          - guides/focus-topics.md
          - guides/recrawl.md
      - Run a service:
          - guides/operations.md
          - guides/workers.md
          - guides/heritrix.md
  - Research:
      - research/index.md
      - research/study.md
      - Links, text and topics:
          - research/links.md
          - research/text.md
          - research/topics.md
          - research/topic-sources.md
      - What a crawl covers:
          - research/captures.md
          - research/census.md
          - research/time.md
      - Graphs:
          - research/graph.md
          - research/graph-measures.md
          - research/graph-sampling.md
      - Crawl strategies:
          - research/simulation.md
          - research/focus-methods.md
          - research/refresh-planning.md
  - Reference:
      - reference/commands.md
      - reference/settings.md
      - reference/lists.md
      - reference/rules.md
      - reference/schedule.md
      - reference/formats.md
      - reference/packages.md
      - reference/fetching.md
      - reference/rendering.md
      - reference/browser.md
      - reference/behaviours.md
      - reference/extraction.md
      - reference/limits.md
      - reference/performance.md
  - For developers:
      - api.md
      - architecture.md
