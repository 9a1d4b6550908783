// The rolls. Each seat's run of them follows from a seed, so that to undo is not to roll again.

export const newSeed = () => crypto.getRandomValues(new Uint32Array(1))[0].toString(36);

/** The name of the roll that comes next in the last of a game's positions. */
export function nextRoll(seed, positions) {
  const { rolls, turn } = positions.at(-1);
  const count = positions.filter((each) => each.rolls && each.turn === turn).length;
  let left = seeded(`${seed} ${turn} ${count}`);
  for (const { name, chance } of rolls) {
    left -= chance;
    if (left < 0) return name;
  }
  return rolls.at(-1).name;
}

/** The faces of a roll that is named like `4`, `6-2` or `Roll 3`; none for any other. */
export const facesOf = (name) =>
  /^(roll )?\d\d?([-, ]+\d\d?)*$/i.test(name) ? name.match(/\d+/g).map(Number) : [];

/** A number in [0, 1) that depends only on a text: FNV-1a, and then MurmurHash3's finaliser. */
export function seeded(text) {
  let hash = 0x811c9dc5;
  for (const letter of text) hash = Math.imul(hash ^ letter.charCodeAt(0), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
}
