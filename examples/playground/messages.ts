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

/** The shots by the value of the program's bits, or of one of its other outputs. */
export interface Histogram {
  readonly title: string;
  readonly outcomes: readonly (readonly [value: string, shots: number])[];
}

export type Reply =
  | { readonly kind: 'progress'; readonly fraction: number }
  | { readonly kind: 'picture'; readonly svg: string; readonly warnings: readonly string[] }
  | { readonly kind: 'counts'; readonly histograms: readonly Histogram[]; readonly summary: string }
  | { readonly kind: 'error'; readonly message: string; readonly line?: number };
