// Looks up what a user types among the map's genes, their probes and their other names.
const geneFinder = ({ genes, probes, otherNames }) => {
  const plain = (name) => name.toUpperCase().replace(/[-\s.]/g, ""); // So Ki-67 is KI67.
  // From a plain name to its spelling, and to the positions of the features of each gene that it
  // can mean. MUM1 can mean two: it is IRF4 to a pathologist, and was once another gene's symbol.
  const entries = new Map();

  function add(name, gene, features) {
    const entry = entries.get(plain(name)) ?? { name, meanings: new Map() };
    entry.meanings.set(gene, [...(entry.meanings.get(gene) ?? []), ...features]);
    entries.set(plain(name), entry);
  }

  genes.forEach((gene, feature) => add(gene, gene, [feature]));
  for (const [name, meant] of otherNames) {
    for (const gene of meant.filter((gene) => plain(gene) !== plain(name))) {
      add(name, gene, entries.get(plain(gene)).meanings.get(gene));
    }
  }
  probes?.forEach((probe, f) => entries.has(plain(probe)) || add(probe, genes[f], [f]));
  const names = [...entries.keys()].sort((a, b) => a.length - b.length || (a < b ? -1 : 1));

  // The entry with just this name, if any, and those whose names go on from it.
  return (typed) => {
    const wanted = plain(typed);
    const longer = names.filter((name) => wanted && name !== wanted && name.startsWith(wanted));
    return { exact: entries.get(wanted), longer: longer.map((name) => entries.get(name)) };
  };
};
