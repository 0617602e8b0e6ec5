// Looks up what a user types among the map's genes, their probes and their other names.
const geneFinder = ({ genes, probes, otherNames }) => {
  const plain = (name) => name.toUpperCase().replace(/[-\s.]/g, ""); // So Ki-67 is KI67.
  const entries = new Map(); // From a plain name to its spelling and its features' positions.

  function add(name, features) {
    const entry = entries.get(plain(name)) ?? { name, features: [] };
    entry.features.push(...features);
    entries.set(plain(name), entry);
  }

  genes.forEach((gene, feature) => add(gene, [feature]));
  const official = new Set(entries.keys()); // A gene's own name outranks another's alias.
  for (const [name, meant] of otherNames) {
    if (official.has(plain(name))) continue;
    for (const gene of meant) add(name, entries.get(plain(gene)).features);
  }
  probes?.forEach((probe, feature) => entries.has(plain(probe)) || add(probe, [feature]));
  const names = [...entries.keys()].sort((a, b) => a.length - b.length || (a < b ? -1 : 1));

  // The entry with just this name, if any, and those whose names go on from it.
  return (typed) => {
    const wanted = plain(typed);
    const longer = names.filter((name) => wanted && name !== wanted && name.startsWith(wanted));
    return { exact: entries.get(wanted), longer: longer.map((name) => entries.get(name)) };
  };
};
