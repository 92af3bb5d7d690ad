const DECIMAL_EXPONENTS: Readonly<Record<string, number>> = {
  n: -9,
  u: -6,
  m: -3,
  '': 0,
  k: 3,
  M: 6,
  G: 9,
  T: 12,
  P: 15,
  E: 18,
}
const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei']
const SYNTAX = /^([+-]?)(\d{0,64})(?:\.(\d{0,64}))?(?:([KMGTPE]i)|[eE]([+-]?\d{1,2})|([numkMGTPE]?))$/
const NANO = 10n ** 9n

function divideAwayFromZero(dividend: bigint, divisor: bigint): bigint {
  return dividend < 0n ? -divideAwayFromZero(-dividend, divisor) : (dividend + divisor - 1n) / divisor
}

/** A Kubernetes resource quantity such as `500m` or `1.5Gi`, exact to the nano-unit as in the API server. */
export class Quantity {
  readonly #nanos: bigint
  readonly #binary: boolean

  private constructor(nanos: bigint, binary: boolean) {
    this.#nanos = nanos
    this.#binary = binary
  }

  /** `undefined` when the text is not a quantity. */
  static parse(value: string | number): Quantity | undefined {
    const [, sign, whole = '', fraction = '', binary, exponent, decimal = ''] = SYNTAX.exec(String(value)) ?? []
    if (whole + fraction === '') return undefined
    const digits = BigInt(`${sign}${whole}${fraction}`) * 1024n ** BigInt(BINARY_SUFFIXES.indexOf(binary ?? ''))
    const shift = 9 - fraction.length + (exponent ? Number(exponent) : (DECIMAL_EXPONENTS[decimal] ?? 0))
    const nanos = shift >= 0 ? digits * 10n ** BigInt(shift) : divideAwayFromZero(digits, 10n ** BigInt(-shift))
    return new Quantity(nanos, binary !== undefined)
  }

  plus(other: Quantity): Quantity {
    return new Quantity(this.#nanos + other.#nanos, this.#nanos === 0n ? other.#binary : this.#binary)
  }

  minus(other: Quantity): Quantity {
    return this.plus(other.times(-1))
  }

  /** @param factor A whole number. */
  times(factor: number | bigint): Quantity {
    return new Quantity(this.#nanos * BigInt(factor), this.#binary)
  }

  /** Another amount, given in whole thousandths, that is written with this one's family of suffixes. */
  withMilliValue(milliValue: number | bigint): Quantity {
    return new Quantity(BigInt(milliValue) * (NANO / 1000n), this.#binary)
  }

  /** Negative, zero or positive, for sorting and limits. */
  compare(other: Quantity): number {
    return Math.sign(Number(this.#nanos - other.#nanos))
  }

  /** Whole units, rounded away from zero. */
  get value(): bigint {
    return divideAwayFromZero(this.#nanos, NANO)
  }

  /** Thousandths, rounded away from zero. */
  get milliValue(): bigint {
    return divideAwayFromZero(this.#nanos, NANO / 1000n)
  }

  /** The form that the API server stores: a whole number with the largest suffix that keeps it whole. */
  toString(): string {
    if (this.#nanos === 0n) return '0'
    const magnitude = this.#nanos < 0n ? -this.#nanos : this.#nanos
    const units: [string, bigint][] =
      this.#binary && magnitude % NANO === 0n && magnitude >= 1024n * NANO
        ? BINARY_SUFFIXES.map((suffix, power) => [suffix, NANO * 1024n ** BigInt(power)])
        : Object.entries(DECIMAL_EXPONENTS).map(([suffix, exponent]) => [suffix, 10n ** BigInt(exponent + 9)])
    const [suffix, size] = units.findLast(([, nanos]) => magnitude % nanos === 0n) ?? ['n', 1n]
    return `${this.#nanos / size}${suffix}`
  }

  toJSON(): string {
    return this.toString()
  }
}
