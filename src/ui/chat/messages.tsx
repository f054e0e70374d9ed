import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useUi } from "../context.ts";
import { IconButton } from "../parts/buttons.tsx";
import type { Chat } from "../state/chat.ts";
import { TurnView } from "./turn.tsx";

const NEAR_END_PX = 32;

/** Follows a growing answer until the reader scrolls up or opens a card. */
export function Messages({ chat }: { chat: Chat }) {
  const { t } = useUi();
  const turns = chat.transcript.turns.value;
  const scroller = useRef<HTMLElement>(null);
  const following = useRef(true);
  const lastTop = useRef(0);
  const atEnd = useSignal(true);

  const measure = () => {
    const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = scroller.current ?? {};
    const distance = scrollHeight - scrollTop - clientHeight;
    // Growth also moves the end away, so only a move upwards counts as leaving it.
    if (scrollTop < lastTop.current && distance > 1) following.current = false;
    else if (scrollTop > lastTop.current && distance < NEAR_END_PX) following.current = true;
    lastTop.current = scrollTop;
    atEnd.value = following.current || distance < NEAR_END_PX;
  };
  const follow = () => {
    following.current = true;
    scroller.current?.scrollTo(0, scroller.current.scrollHeight);
    measure();
  };

  useLayoutEffect(follow, [turns.length]);
  useLayoutEffect(() => {
    const box = scroller.current as HTMLElement;
    const observer = new ResizeObserver(() => (following.current ? follow() : measure()));
    observer.observe(box);
    observer.observe(box.firstElementChild as Element);
    return () => observer.disconnect();
  }, []);

  return (
    <div class="messages">
      <section
        class="scroller"
        aria-label={t.messages}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard.
        tabIndex={0}
        ref={scroller}
        onScroll={measure}
        onClickCapture={(event) => {
          if ((event.target as Element).closest("summary")) following.current = false;
        }}
      >
        <div class="column">
          {turns.map((turn, index) => (
            <TurnView key={index} turn={turn} last={index === turns.length - 1} />
          ))}
        </div>
      </section>
      {!atEnd.value && <IconButton class="to-latest" icon="down" label={t.latest} onClick={follow} />}
      <Announcer chat={chat} />
    </div>
  );
}

/** A live region on the answer itself would be read out again at every delta. */
function Announcer({ chat }: { chat: Chat }) {
  const { t } = useUi();
  const complete = chat.transcript.turns.value.at(-1)?.done.value?.reason === "complete";
  return (
    <p class="visually-hidden" role="status">
      {chat.running.value ? t.working : complete ? t.answered : ""}
    </p>
  );
}
