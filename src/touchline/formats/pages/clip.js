const video = document.querySelector("video");
const buttons = document.querySelector("nav");
const position = document.querySelector("input");
const play = document.querySelector("#play");
const rate = Number(video.dataset.rate);

// The middle of a frame is asked for, so that no rounding lands on its neighbour.
function show(frame) {
  video.pause();
  video.currentTime = Math.min((Math.max(frame, 0) + 0.5) / rate, video.duration - 0.5 / rate);
}

function step(frames) {
  show(Math.floor(video.currentTime * rate) + frames);
}

function playOrPause() {
  if (video.paused)
    video.play().catch(() => {}); // a pause may come first
  else video.pause();
}

// The browser's own controls would cover the players' feet, so they stay for full screen only.
video.controls = buttons.hidden = false;
video.onfullscreenchange = () => {
  video.controls = Boolean(document.fullscreenElement);
};
video.onclick = () => video.controls || playOrPause();
video.onplay = video.onpause = () => {
  play.textContent = video.paused ? "Play" : "Pause";
};
video.ontimeupdate = () => {
  position.value = Math.floor(video.currentTime * rate);
};
position.oninput = () => show(Number(position.value));
play.onclick = playOrPause;
document.querySelector("#enlarge").onclick = () => video.requestFullscreen();
buttons.addEventListener("click", ({ target: { dataset } }) => {
  if (dataset.step) step(Number(dataset.step));
  if (dataset.show) show(Math.round(dataset.show * rate));
  if (dataset.play) {
    video.currentTime = Number(dataset.play);
    if (video.paused) playOrPause();
  }
});

addEventListener(
  "keydown",
  (event) => {
    const frames = { ArrowLeft: -1, ",": -1, ArrowRight: 1, ".": 1 }[event.key];
    if (!frames || event.altKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    step(frames);
  },
  { capture: true },
);
