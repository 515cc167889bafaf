// One audio element, which has no source until someone asks to listen.
const player = byId("player");
let playing;  // the controls of the card that was last played

function showPlaying(isPlaying) {
  if (playing) playing.toggle.textContent = isPlaying ? "■ Stop" : "▶ Play";
}

class Listening {
  constructor(audio) {
    this.audio = audio;
    this.toggle = button("play", () => this.playOrStop(), "▶ Play");
    this.status = Object.assign(element("span", "worse"), { role: "status" });
  }

  get controls() {
    const { url, path } = this.audio;
    return element("p", "note", url ? this.toggle : "", element("code", "", path), " ", this.status);
  }

  playOrStop() {
    if (playing === this && !player.paused) player.pause();
    else this.from(this.audio.start);
  }

  fromWord(milliseconds) {
    this.from(this.audio.origin + milliseconds / 1000);
  }

  // The browser seeks and stops by the address's fragment.
  from(start) {
    showPlaying(false);
    playing = this;
    this.status.textContent = "";
    const { url, end } = this.audio;
    player.src = `${url}#t=${start.toFixed(3)}${end > start ? `,${end.toFixed(3)}` : ""}`;
    player.play().catch(() => {});  // the element's own event tells of a failure
  }
}

player.onplay = () => showPlaying(true);
player.onpause = () => showPlaying(false);
player.onerror = () => {
  showPlaying(false);
  playing.status.textContent = `Cannot play ${playing.audio.url}. Is it there? See --audio-root.`;
};
