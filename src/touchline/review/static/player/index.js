// Frame-exact playback of the footage that review/playback.py serves (docs/playback.md).

export { Group, Player } from "./group.js";
export { showThumbnail } from "./thumbnails.js";
export { View } from "./view.js";
