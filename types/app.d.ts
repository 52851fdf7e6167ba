// The values that the phone app's own modules pass to one another.

/** Arrays are flattened. null, undefined, false and "" are left out. */
type Content = Node | string | number | false | null | undefined | Content[];

/** A name that starts with "on" takes a listener. */
type Attributes = Record<string, string | number | boolean | null | undefined | EventListener>;

type AttributesAndContent = [first?: Attributes | Content, ...rest: Content[]];

/** Such as "section" or "section.card.version". */
type WithClasses<Tag extends string> = Tag | `${Tag}.${string}`;

type HtmlTag = keyof HTMLElementTagNameMap;

type ElementOf<Selector> = Selector extends `${infer Tag}.${string}`
  ? HTMLElementTagNameMap[Tag & HtmlTag]
  : HTMLElementTagNameMap[Selector & HtmlTag];

interface View {
  title: string;
  subtitle?: string;
  /** Where the back arrow leads. */
  back?: string;
  /** A control in the title bar. */
  tool?: Content;
  content: Content;
  /** Whether it is redrawn when the data may have changed. */
  follows?: boolean;
  /** Called instead of a redraw, for a page whose fields must keep their focus. */
  update?: () => Promise<void>;
  /** Whether it opens where it was last scrolled to. */
  keepsScroll?: boolean;
  /** Whether it uses a desktop's width. */
  isWide?: boolean;
}

interface Visit {
  /** The id in the page's address, or "" if it has none. */
  id: string;
  /** Aborts when the page is left. */
  signal: AbortSignal;
}

type Page = (visit: Visit) => Promise<View>;

interface RecordingDetails {
  /** In milliseconds since 1970. */
  recordedAt: number;
  label?: string | null;
  capture?: Capture;
  /** The id of the Check or Alarm that it follows. */
  secondTakeOf?: string | null;
}

/** Stored in IndexedDB, so a phone may hold one that an earlier version of the app wrote. */
interface UnsentRecording extends RecordingDetails {
  label: string | null;
  capture: Capture;
  id: string;
  machineId: string;
  machineName: string;
  name: string;
  /** Why the last attempt to send it failed. */
  problem?: string;
  /** The code of the server's refusal. A refused recording is sent again only if the person asks. */
  refusal?: string;
  isCancelled?: boolean;
}

/** A note or a fault's name that the server does not have yet. */
interface Remark {
  /** The recording's id. */
  id: string;
  machineName: string;
  kind: "note" | "fault";
  text: string;
  /** The note or the label that it is meant to replace. */
  seen: string | null;
  /** The person says that it is a fault, though its name may mean healthy. */
  isConfirmed?: boolean;
  problem?: string;
  refusal?: string;
}

/** A verdict that arrived after the person had left the recording's page. */
interface LateVerdict extends Pick<Recording, "id" | "state" | "headline" | "recorded_at"> {
  machineName: string;
}

interface Round {
  title: string;
  /** In milliseconds since 1970. */
  startedAt: number;
  machineIds: string[];
  /** Each machine's `last_visited_at` when the round began. */
  visitedAt: Partial<Record<string, string | null>>;
  skippedIds: string[];
}

interface Stop {
  machine: Machine;
  progress: "due" | "skipped" | "waiting" | "done";
}

interface Microphone {
  rateHz: number;
  analyser: AnalyserNode;
  capture: Capture;
}

type Samples = Float32Array<ArrayBuffer>;

interface Scope {
  element: HTMLElement;
  show(samples: Samples, microphone: Microphone): void;
  rest(): void;
}
