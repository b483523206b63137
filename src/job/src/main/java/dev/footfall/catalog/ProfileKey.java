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

/** {@code PROFILE_KEY(user_id, ...)}: the salted row key of a view's row. NULL if any part is. */
public final class ProfileKey extends ScalarFunction {
  /** The result is Flink's own string, which keeps bytes that are not UTF-8. */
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
