import { useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useUi } from "../context.ts";
import { IconButton } from "../parts/buttons.tsx";
import type { Chat } from "../state/chat.ts";
import { TurnView } from "./turn.tsx";

const NEAR_END_PX = 32;
const FIRST_TURNS = 2;
const TURNS_PER_TASK = 3;
/** So many are drawn unasked, and as many again with each click. */
const TURNS_PER_PAGE = 250;
/** Earlier ones are laid out only when they near the screen. */
const LAID_OUT_TURNS = 3;

/** The index of the first turn to draw. A long chat is drawn from its end, a few turns in each task. */
function useFirstDrawn(count: number, wanted: number): number {
  const [first, setFirst] = useState(Math.max(0, count - FIRST_TURNS));
  useEffect(() => {
    const timer =
      first > wanted ? setTimeout(() => setFirst(Math.max(wanted, first - TURNS_PER_TASK))) : undefined;
    return () => clearTimeout(timer);
  }, [first, wanted]);
  const drawn = Math.min(first, Math.max(0, count - 1));
  if (drawn < first) setFirst(drawn);
  return drawn;
}

/** Follows a growing answer until the reader scrolls up or opens a card. */
export function Messages({ chat }: { chat: Chat }) {
  const { t } = useUi();
  const turns = chat.transcript.turns.value;
  const [asked, setAsked] = useState(turns.length - TURNS_PER_PAGE);
  // An edit deletes the turns after it, and earlier ones take their place.
  if (asked > 0 && asked > turns.length - TURNS_PER_PAGE) setAsked(turns.length - TURNS_PER_PAGE);
  const wanted = Math.max(0, asked);
  const first = useFirstDrawn(turns.length, wanted);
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

  const showEarlier = () => {
    following.current = false;
    // At the very top, the browser would not keep the reader's place as turns arrive above it.
    scroller.current?.scrollBy(0, 1);
    scroller.current?.focus();
    setAsked(wanted - TURNS_PER_PAGE);
  };

  useLayoutEffect(follow, [turns.length, turns.at(-1)?.user?.time]);
  useLayoutEffect(() => {
    const box = scroller.current as HTMLElement;
    const observer = new ResizeObserver(() => (following.current ? follow() : measure()));
    observer.observe(box);
    observer.observe(box.lastElementChild as Element);
    return () => observer.disconnect();
  }, []);

  return (
    <div class="messages" part="messages">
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
        {first > 0 && turns.length > TURNS_PER_PAGE && (
          <button type="button" class="button quiet earlier" onClick={showEarlier}>
            {t.showEarlier}
          </button>
        )}
        <div class="column">
          {turns.slice(first).map((turn, index, { length }) => (
            <TurnView
              key={turn}
              turn={turn}
              last={index === length - 1}
              far={index < length - LAID_OUT_TURNS}
            />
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
