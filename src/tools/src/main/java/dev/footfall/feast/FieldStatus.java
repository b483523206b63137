package dev.footfall.feast;

import com.fasterxml.jackson.core.io.SerializedString;
import dev.footfall.client.Status;
import dev.footfall.value.Finite;
import dev.footfall.value.ValueType;
import org.jspecify.annotations.Nullable;

/**
 * Feast's statuses. Its client takes a value only if that is {@code PRESENT}, and raises an error
 * if it cannot infer the type of such a value.
 */
enum FieldStatus {
  PRESENT,
  NULL_VALUE,
  NOT_FOUND,
  OUTSIDE_MAX_AGE,
  INVALID;

  @SuppressWarnings("ImmutableEnumChecker") // It only caches its own encoding.
  final SerializedString json = new SerializedString(name());

  /**
   * A key with no row has its default, such as 0 for a count. That is {@code PRESENT}, because it
   * is the query's result, and what a training set has for that key.
   */
  static FieldStatus of(Status status, ValueType type, @Nullable Object value) {
    return switch (status) {
      case UNREADABLE, INCOMPLETE -> INVALID;
      case FILLING, NOT_COMPUTED -> NOT_FOUND;
      case STALE -> OUTSIDE_MAX_AGE;
      case UNKNOWN -> value == null ? NOT_FOUND : ofResult(type, value);
      case NULL, PRESENT -> ofResult(type, value);
    };
  }

  private static FieldStatus ofResult(ValueType type, @Nullable Object value) {
    if (value == null
        || (type.scalar() ? !Finite.holds(value) : FeastValues.isEmpty(type, value))) {
      return NULL_VALUE;
    }
    return FeastValues.isReadable(type, value) ? PRESENT : INVALID;
  }
}
