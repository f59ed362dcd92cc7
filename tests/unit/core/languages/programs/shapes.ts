interface Sized {
  size: number;
}
type Key = "a" | "b";
declare const console: { log(...values: unknown[]): void };
export type { Sized };
namespace Tools {
  export const unit = 1;
}
enum Colour { Red }

export function measure(value: string): number;
export function measure(value: Sized): number;
export function measure(value: string | Sized): number {
  if (typeof value === "string") return value.length;
  return value.size; // UNRUN
}

abstract class Base {
  abstract name(): string;
  constructor(readonly size: number) {}
}
class Box extends Base {
  private note?: string;
  constructor(private readonly label: string) {
    super(2);
  }
  name(): string {
    return this.note ?? this.label;
  }
}

export const unused = <T>(value: T): T => value; // UNRUN
const keys = (["a", null] as (Key | null)[]).filter((key): key is Key => key !== null);
console.log(measure("abc"), new Box("box").name(), keys, Tools.unit, Colour.Red);
