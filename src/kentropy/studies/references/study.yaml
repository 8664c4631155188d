topic: checks

steps:
  references:
    tables: [reference_scores, reference_essay, reference_concavity, reference_stars, reference_scales]
