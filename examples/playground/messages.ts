// What the page and its workers tell each other.

export interface Task {
  readonly program: string;
  /** Values for its inputs. */
  readonly params: Readonly<Record<string, string>>;
  /** Without it, the program is only drawn. */
  readonly run?: {
    readonly shots: number;
    readonly seed?: number;
    readonly precision: 'f32' | 'f64';
  };
}

export type Outcome = readonly [bits: string, shots: number];

export type Reply =
  | { readonly kind: 'progress'; readonly fraction: number }
  | { readonly kind: 'picture'; readonly svg: string; readonly warnings: readonly string[] }
  | { readonly kind: 'counts'; readonly outcomes: readonly Outcome[]; readonly summary: string }
  | { readonly kind: 'error'; readonly message: string; readonly line?: number };
