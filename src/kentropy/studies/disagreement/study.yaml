topic: committee

steps:
  disagreement: {}
