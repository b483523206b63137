package dev.footfall.sql;

import dev.footfall.value.ValueType;

/**
 * What {@link Corrector} knows about a value.
 *
 * @param declared the type that Flink's rules give the value, which it has when it is stored
 * @param computed the type in which it is computed, which is wider if the declared one may overflow
 * @param range the bounds of a whole number
 * @param corrected whether Flink's own code could give another value. Savepoints may hold state
 *     that such code built, so this is part of a fingerprint, and must never change for an
 *     expression.
 */
record Traits(ValueType declared, ValueType computed, Range range, boolean corrected) {
  static Traits of(ValueType type) {
    return new Traits(type, type, Range.of(type), false);
  }
}
