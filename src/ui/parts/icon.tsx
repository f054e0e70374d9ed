const PATHS = {
  alert: "M12 8v5m0 3.5v.01M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z",
  attach: "m20 11.5-8 8a5 5 0 0 1-7-7L13.5 4a3.3 3.3 0 0 1 4.7 4.7l-8.4 8.4a1.6 1.6 0 0 1-2.3-2.3L15 7.3",
  book: "M12 6.5C10 5 7 4.5 4 5v13c3-.5 6 0 8 1.5 2-1.5 5-2 8-1.5V5c-3-.5-6 0-8 1.5zm0 0v13",
  check: "m5 12.5 4.5 4.5L19 7.5",
  chevron: "m7 10 5 5 5-5",
  close: "M6 6l12 12M18 6 6 18",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  down: "M12 5v14m-6-6 6 6 6-6",
  download: "M12 4v11m-4.5-4.5L12 15l4.5-4.5M5 19.5h14",
  file: "M13.5 3H6v18h12V7.5zM13 3v5h5",
  folder: "M3 5.5h6l2 2.5h10v11H3z",
  globe: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18z",
  image: "M4 5h16v14H4zm0 11 5-5 7 8m-2-2.5 3-3 3 3M15.5 9v.01",
  laptop: "M5 5.5h14v10H5zM2.5 19h19",
  menu: "M4 7h16M4 12h16M4 17h10",
  panel: "M3.5 5h17v14h-17zM15 5v14",
  pencil: "m4 20 1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  plus: "M12 5v14M5 12h14",
  retry: "M19.5 12a7.5 7.5 0 1 1-2.4-5.5L19.5 9m0-5v5h-5",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zm5 11.5L20 20",
  send: "M12 19V5m-6 6 6-6 6 6",
  sliders: "M4 8h8m4 0h4M4 16h4m4 0h8M14 6a2 2 0 1 0 0 4 2 2 0 0 0 0-4zm-4 8a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  flow: "M4 4h6v6H4zm10 10h6v6h-6zM7 10v7h7",
  plug: "M9 3v5m6-5v5M6 8h12v3a6 6 0 0 1-12 0zm6 9v4",
  play: "M8 5v14l11-7z",
  shield: "M12 3 5 6v6c0 4 3 7.5 7 9 4-1.5 7-5 7-9V6z",
  box: "M4 7.5 12 3l8 4.5v9L12 21l-8-4.5zm0 0 8 4.5 8-4.5M12 12v9",
  undo: "M9 5 4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3",
  upload: "M12 15V4M7.5 8.5 12 4l4.5 4.5M5 19.5h14",
  back: "M19 12H5m6-6-6 6 6 6",
  trace: "M3 12h4l3-7 4 14 3-7h4",
  more: "M5.5 12h.5m5.75 0h.5M18 12h.5",
  link: "M10 14a4 4 0 0 0 6 0l3-3a4 4 0 0 0-6-6l-1 1m2 4a4 4 0 0 0-6 0l-3 3a4 4 0 0 0 6 6l1-1",
  spark: "M12 3c1 6 3 8 9 9-6 1-8 3-9 9-1-6-3-8-9-9 6-1 8-3 9-9z",
  stop: "M7.5 7.5h9v9h-9z",
  terminal: "m5 7 5 5-5 5m8 0h6",
  theme: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zm0 0v18m0-12 5-4m-5 9 8-6.5M12 19l9-7",
  trash: "M4.5 7h15M9.5 7V4h5v3M6.5 7l1 13h9l1-13",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function Logo() {
  return (
    <svg class="logo" viewBox="0 0 32 32" aria-hidden="true">
      <path d="M2 8a4 4 0 0 1 4-4h8c3.5 0 3 5 7 5h5a4 4 0 0 1 4 4v11a4 4 0 0 1-4 4H6a4 4 0 0 1-4-4z" />
      <path d="m9 14 4 4-4 4m8 0h6" />
    </svg>
  );
}
