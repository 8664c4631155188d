description: How the figures look. Changing this redraws them, and computes nothing again.
type: object
properties:
  width:
    description: In inches. Below 5, panels are laid out anew for one column of a page.
    type: number
    minimum: 3
    maximum: 20
    default: 7
  widths:
    description: "Other widths for single figures, as in {limits: 7}."
    type: object
    additionalProperties: {type: number, minimum: 3, maximum: 20}
    default: {}
  font:
    description: Any installed family. DejaVu Sans, DejaVu Serif and STIXGeneral (like Times) are always there.
    type: string
    minLength: 1
    default: DejaVu Sans
  font_size:
    description: Of the axis labels, in points.
    type: number
    minimum: 6
    maximum: 10
    default: 8
  palette:
    description: Colours that replace the six usual ones in order, or a matplotlib palette such as Dark2.
    type: [array, string]
    items: {type: string}
    minItems: 1
    default: ["#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"]
  colour_map:
    description: The matplotlib colour map of heat maps.
    type: string
    default: viridis
  formats:
    description: Any of pdf, svg, png and tiff. A PNG is written in any case, since the report shows it.
    type: array
    items: {enum: [pdf, svg, png, tiff]}
    minItems: 1
    default: [pdf, svg, png]
  dpi:
    description: Dots an inch, in PNG and TIFF.
    type: integer
    minimum: 50
    maximum: 1200
    default: 200
  names:
    description: "What to call a method or a data set, as in {coreset: Ours, wine: UCI Wine}."
    type: object
    propertyNames: {type: string}
    additionalProperties: {type: string}
    default: {}
  titles:
    description: By figure, a title to put above it, or a list that replaces the titles of its panels.
    type: object
    additionalProperties: {type: [string, array], items: {type: string}}
    default: {}
