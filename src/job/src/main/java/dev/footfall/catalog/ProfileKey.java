package dev.footfall.catalog;

import dev.footfall.store.profile.ProfileKeys;
import dev.footfall.value.ValueText;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.InputGroup;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.functions.ScalarFunction;
import org.jspecify.annotations.Nullable;

/**
 * The SQL function {@code PROFILE_KEY(user_id, ...)}, which returns the salted HBase row key of a
 * view's row. The result is NULL if any argument is NULL.
 */
public final class ProfileKey extends ScalarFunction {
  /** Returns the key as Flink's internal string type, which preserves bytes that are not UTF-8. */
  public @DataTypeHint(value = "STRING", bridgedTo = StringData.class) @Nullable StringData eval(
      @DataTypeHint(inputGroup = InputGroup.ANY) @Nullable Object... columns) {
    List<String> key = new ArrayList<>();
    for (Object column : columns) {
      if (column == null) {
        return null;
      }
      key.add(ValueText.format(column));
    }
    return key.isEmpty() ? null : StringData.fromBytes(ProfileKeys.row(key));
  }
}
