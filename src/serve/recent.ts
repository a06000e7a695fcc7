// An optimiser sends the same circuit and the same observables again and again.

/** The characters of all the texts together. What they were read as takes some tens of times that. */
const MAX_CHARACTERS = 2 ** 22;

/** What was made of recent texts. Each is found by its whole content. */
export class Recent<Value> {
  private readonly values = new Map<string, Value>();
  private characters = 0;

  get(text: string, read: () => Value): Value {
    const known = this.values.get(text);
    if (known !== undefined) return known;
    const value = read();
    if (text.length > MAX_CHARACTERS) return value;
    if ((this.characters += text.length) > MAX_CHARACTERS) {
      this.values.clear();
      this.characters = text.length;
    }
    this.values.set(text, value);
    return value;
  }
}
