// Added to each task's page. It starts the episode, reports the suite's reward, and goes on to the next page.
const episode = new URLSearchParams(location.search);
const tell = (event, facts) =>
  fetch(`/${event}`, { method: "POST", body: JSON.stringify({ id: episode.get("id"), ...facts }) });

function start() {
  const end = core.endEpisode;
  core.endEpisode = (...how) => {
    end(...how);
    tell("ended", { reward: WOB_RAW_REWARD_GLOBAL });
  };
  Math.seedrandom(episode.get("seed"));
  core.EPISODE_MAX_TIME = Number(episode.get("limit"));
  core.startEpisodeReal();
  document.title = `Episode ${episode.get("id")}`;
}

addEventListener("load", () =>
  // After the task's own handler.
  setTimeout(async () => {
    if (episode.has("seed")) start();
    await new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted)));
    location.replace(await (await tell("started")).text());
  }),
);
