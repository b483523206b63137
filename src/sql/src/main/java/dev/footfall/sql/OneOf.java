package dev.footfall.sql;

import java.util.Collection;
import java.util.Set;
import org.apache.flink.table.functions.ScalarFunction;
import org.jspecify.annotations.Nullable;

/**
 * Tests whether a string is in a set, for {@link LongLists}. It is public only because Flink's
 * generated code calls it.
 */
public final class OneOf extends ScalarFunction {
  private static final long serialVersionUID = 1L;

  private final Set<String> members;

  OneOf(Collection<String> members) {
    this.members = Set.copyOf(members);
  }

  public @Nullable Boolean eval(@Nullable String value) {
    return value == null ? null : members.contains(value);
  }
}
