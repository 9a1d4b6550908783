// What this browser keeps for the page. Where it allows no storage, nothing is kept.

export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`tictac-${key}`));
  } catch {
    return null;
  }
}

export function store(key, value) {
  try {
    localStorage.setItem(`tictac-${key}`, JSON.stringify(value));
  } catch {
    // The browser's history still holds the games.
  }
}
