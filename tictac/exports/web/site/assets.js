// The game and the data of this model. The export writes out each file's name here, in the two
// forms that every bundler follows: a static import, and `new URL("./name", import.meta.url)`.

export const { Game, ADDRESSES } = {}; // The export fills this in.
