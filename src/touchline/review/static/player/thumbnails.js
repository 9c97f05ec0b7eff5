// Loads thumbnails two at a time. A browser opens only six connections, and playback needs some.

const AT_A_TIME = 2;
const queue = new Map();
let loading = 0;

/** Give `image` a picture of the footage at `time`, or up to `slack` seconds from it. */
export function showThumbnail(image, url, time, slack = 0) {
  queue.set(image, `${url}/thumbnail?time=${time}&slack=${slack}`);
  // The caller may have yet to put the image in the page.
  setTimeout(loadNext);
}

async function loadNext() {
  if (loading === AT_A_TIME) return;
  loading += 1;
  for (const [image, source] of queue) {
    queue.delete(image);
    if (!image.isConnected) continue;
    image.loading = "eager";
    image.src = source;
    await image.decode().catch(() => {}); // the page hears of it from the image itself
  }
  loading -= 1;
}
