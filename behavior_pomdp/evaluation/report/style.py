"""The report's style sheet, for light and dark screens, phones and print."""

STYLE = """
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1c2430; --faint: #596577;
  --line: #dde2e9; --wash: #eef1f5; --accent: #1766c2; --warning: #c2410c }
@media (prefers-color-scheme: dark) {
  :root { --page: #12161c; --card: #1b212a; --ink: #e4e9f0; --faint: #9ba7b8; --line: #303a48;
    --wash: #252d39; --accent: #6db1ff; --warning: #ff9558 } }
* { box-sizing: border-box }
body { max-width: 64rem; margin: 0 auto; padding: 2rem 1rem 4rem; background: var(--page);
  color: var(--ink); font: 16px/1.5 system-ui, sans-serif; overflow-wrap: break-word }
h1 { margin: 0; font-size: 2rem; line-height: 1.2 }
h2 { margin: 2.5rem 0 .6rem; font-size: 1.35rem }
h3 { display: flex; flex-wrap: wrap; align-items: baseline; gap: .6rem; margin: 0;
  font-size: 1.2rem; overflow-wrap: anywhere }
h4 { margin: 1rem 0 0; padding-top: .6rem; border-top: 1px solid var(--line) }
a { color: var(--accent); text-decoration: none }
a:hover { text-decoration: underline }
bdi { white-space: pre-wrap }
code { padding: .1em .3em; border-radius: 4px; background: var(--wash); font-size: .88em;
  white-space: nowrap }
nav { display: flex; flex-wrap: wrap; gap: .3rem 1.4rem }
small, dt, figcaption, details, th { color: var(--faint); font-size: .85rem; font-weight: 400 }
summary { margin-top: .6rem; cursor: pointer }
.note { margin: .3rem 0 .8rem; color: var(--faint); font-size: .93rem }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)); gap: .7rem }
dl div { display: flex; flex-direction: column-reverse; justify-content: flex-end }
dd { margin: 0; font-size: 1.8rem; font-weight: 600; line-height: 1.2 }
dl div, article, .advice li, .scroll { padding: .8rem 1rem; border: 1px solid var(--line);
  border-radius: 8px; background: var(--card) }
article { margin: 1rem 0; break-inside: avoid }
.number { padding: 0 .55rem; border-radius: 6px; background: var(--accent); color: var(--card) }
.advice { display: grid; grid-template-columns: 100%; gap: .5rem; margin: 0; padding: 0;
  list-style: none }
.advice .urgent { border-left: 5px solid var(--warning) }
figure { margin: .7rem 0 0 }
figcaption { margin-bottom: .2rem }
img, svg { display: block; width: 100% }
.frames, .states { display: grid; grid-template-columns: repeat(6, 1fr); gap: .35rem }
.frames img { border-radius: 4px }
.states > * { border-radius: 50%; background: var(--wash) }
.chains { display: grid; grid-template-columns: 3fr 2fr; gap: 0 1.5rem }
@media (max-width: 44rem) { .chains { grid-template-columns: 1fr }
  .frames, .states { grid-template-columns: repeat(3, 1fr) } }
svg text { fill: var(--faint); font-size: 10px }
svg rect, svg circle { fill: var(--accent) }
.arrows, polyline { fill: none; stroke: var(--accent); stroke-width: 1.5; stroke-linecap: round }
.em { min-width: 40rem }
.em text { font-size: 12px }
.em .band { fill: var(--faint); opacity: .1 }
.grid { stroke: var(--line) }
.scroll { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: .93rem;
  font-variant-numeric: tabular-nums }
th, td { padding: .35rem .6rem; text-align: left; vertical-align: top }
td { border-top: 1px solid var(--line) }
.whole { white-space: nowrap }
"""
