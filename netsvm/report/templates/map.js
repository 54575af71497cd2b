// The map: choosing a region lists its genes.

for (const disc of all('.map [id^="region-"]')) {
  const region = Number(disc.id.split("-")[1]);
  const title = () => (region in chosen().regions ? `Region ${region}: ${chosen().regions[region]}` : "In no region");
  disc.onpointermove = (event) => showTooltip(title(), event);
  disc.onpointerleave = () => (byId("tooltip").hidden = true);
  if (region === 0) continue;
  const open = () => {
    byId("gene-search").value = byId("gene-top").value = "";
    byId("tooltip").hidden = true;
    drawGenes({ region });
    byId("gene-region").scrollIntoView({ block: "start" });
  };
  Object.assign(disc, { role: "button", ariaLabel: `Region ${region}`, tabIndex: 0, onclick: open });
  disc.onkeydown = (event) => event.key === "Enter" && open();
}
