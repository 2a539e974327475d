-- The style sheet of every page. The colours are Okabe and Ito's, which
-- colour-blind readers can tell apart.
return [[
:root {
  color-scheme: light dark;
  --paper: #fff; --panel: #f4f6f8; --text: #1b2229; --faint: #59646f;
  --rule: #e2e6ea; --above: 0 114 178; --below: 213 94 0; --row: 1.75rem;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --paper: #14181c; --panel: #1e242a; --text: #e6eaee; --faint: #9ba7b3;
    --rule: #2c343c; --above: 66 160 225; --below: 235 120 35;
  }
}
.ink1 { color: rgb(var(--above)) } .ink2 { color: rgb(var(--below)) }
.ink3 { color: #009e73 } .ink4 { color: #cc79a7 } .ink5 { color: #e69f00 }
.ink6 { color: #56b4e9 } .ink7 { color: #8a949e }

* { box-sizing: border-box }
body {
  max-width: 68rem; margin: 0 auto; padding: 2rem clamp(1rem, 4vw, 2rem);
  background: var(--paper); color: var(--text); overflow-wrap: anywhere;
  font: 15px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums;
  print-color-adjust: exact;
}
h1 { margin: 0; font-size: 1.7rem; line-height: 1.2 }
h2 { margin: 2.5rem 0 .5rem; padding-top: 1rem; font-size: 1.25rem;
  border-top: 1px solid var(--rule) }
h3 { margin: 0; font-size: 1rem }
p { max-width: 48rem; margin: .4rem 0 }
header p, figcaption p, footer, .note, .label { color: var(--faint) }
figcaption p, footer, .note { margin: 0; font-size: .85rem }
footer { margin-top: 3rem }
pre { padding: 1rem; overflow-x: auto; border-radius: 6px;
  background: var(--panel); font-size: .85rem }

.headline { display: grid; gap: .75rem; margin: 1.25rem 0;
  grid-template-columns: repeat(auto-fit, minmax(9.5rem, 1fr)) }
.headline div { padding: .7rem .9rem; border-radius: 6px;
  background: var(--panel) }
.headline dt { color: var(--faint); font-size: .85rem }
.headline dd { margin: 0 }
.headline dt + dd { font-size: 1.6rem; font-weight: 600; line-height: 1.3 }
.columns { display: grid; gap: 0 2.5rem;
  grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)) }

figure { margin: 1.25rem 0; container-type: inline-size; break-inside: avoid }
.legend { display: flex; flex-wrap: wrap; align-items: center; gap: 0 1.1rem;
  margin: .4rem 0 0; padding: 0; list-style: none; font-size: .85rem }
.legend i, .tip i { display: inline-block; width: 1.2rem; margin-right: .4rem;
  border-top: 3px solid; vertical-align: middle }
i.dashed { border-top-style: dotted }
.legend .ramp { width: 8rem; height: .7rem; margin: 0 -.6rem; border: 0;
  background: linear-gradient(90deg, rgb(var(--below)), var(--paper),
    rgb(var(--above))) }
.label { max-width: none; margin: .4rem 0 0; font-size: .8rem }
.label.under { margin: -.2rem 0 0; text-align: center }

.plot { position: relative; height: clamp(13rem, 30cqw, 19rem);
  margin: .75rem .75rem 2rem var(--gutter); font-size: .78rem;
  border-bottom: 1px solid var(--rule); touch-action: pan-y }
.plot svg { position: absolute; width: 100%; height: 100% }
.plot path { fill: none; vector-effect: non-scaling-stroke;
  stroke-linejoin: round }
.plot .grid { stroke: var(--rule) }
.plot .zero { stroke: var(--faint) }
.plot .line { stroke: currentColor; stroke-width: 1.2 }
.plot .first { stroke-width: 2 }
.plot .dashed { stroke-dasharray: 5 3 }
.plot .band { fill: currentColor; opacity: .18 }
.plot .bars { fill: currentColor }
.plot .range, .plot .dot { stroke: currentColor; stroke-linecap: round }
.plot .range { stroke-width: 5; opacity: .45 }
.plot .dot { stroke-width: 11 }
.plot .cells { shape-rendering: crispEdges }
.plot .above { fill: rgb(var(--above)) }
.plot .below { fill: rgb(var(--below)) }
.ticks span { position: absolute; color: var(--faint); white-space: nowrap }
.ticks.left span { top: 100%; padding-top: .45rem; translate: -50% }
.ticks.left span::before { content: ""; position: absolute; top: 0; left: 50%;
  height: .3rem; border-left: 1px solid }
.ticks.bottom span { right: 100%; max-width: var(--gutter); padding-right: 1ch;
  translate: 0 50%; overflow: hidden; text-overflow: ellipsis }
@container (max-width: 34rem) {
  .ticks.left:has(:nth-child(6)) span:nth-child(even) { display: none }
}
.mark, .cursor { position: absolute; pointer-events: none }
.mark.left, .cursor { height: 100%; border-left: 1px dashed var(--text) }
.mark.bottom { width: 100%; border-top: 1px dashed var(--text) }
.mark span { position: absolute; padding: 0 .3rem; white-space: nowrap;
  background: color-mix(in srgb, var(--paper) 80%, transparent) }
.mark.left span { top: calc(var(--order) * 1.5em) }
.mark.left.far span { right: 1px }
.mark.bottom span { bottom: 1px }
.mark.bottom.far span { bottom: auto }
.cursor { border-left: 1px solid var(--faint) }
.tip { position: fixed; z-index: 1; width: max-content; max-width: 90vw;
  padding: .4rem .6rem; pointer-events: none; font-size: .8rem;
  background: var(--paper); border: 1px solid var(--rule); border-radius: 6px;
  box-shadow: 0 2px 10px #0003 }
.tip p { display: flex; justify-content: space-between; gap: 1rem; margin: 0 }

.scrolls { margin-top: .5rem; overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: .9rem }
th, td { padding: .3rem .6rem; text-align: right; white-space: nowrap;
  border-bottom: 1px solid var(--rule) }
thead th { border-color: var(--faint) }
tbody th { font-weight: 400; white-space: pre }
tr > :first-child { position: sticky; left: 0; padding-left: 0;
  text-align: left; background: var(--paper) }
@container (max-width: 34rem) {
  table { font-size: .8rem }
  th, td { padding: .3rem .35rem }
  thead th, tbody th { white-space: pre-wrap; overflow-wrap: normal }
}
.shaded td { border: 1px solid var(--paper) }
.shaded tbody th { border: 0 }
]]
