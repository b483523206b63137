package dev.footfall.window;

import dev.footfall.schema.Column;
import dev.footfall.schema.ViewKey;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ValueCodec;
import dev.footfall.value.ValueText;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the key columns of the group that is open at one level of a view. A group stores only its
 * own columns, and takes the others from the groups and the key around it.
 */
final class GroupKeys {
  private final @Nullable GroupKeys outer;
  private final List<Column> columns;
  private final ByteReader in = new ByteReader();
  private byte[] name = {};

  /** Creates the keys of a level. {@code outer} is null for the view's own key. */
  GroupKeys(@Nullable GroupKeys outer, List<Column> columns) {
    this.outer = outer;
    this.columns = columns;
  }

  void open(byte[] groupName) {
    name = groupName;
  }

  /** Sets the first cells of a row to the key columns. */
  void fill(String viewKey, @Nullable Object[] row) {
    if (outer == null) {
      List<String> texts = ViewKey.split(viewKey, columns.size());
      for (int i = 0; i < texts.size(); i++) {
        row[i] = ValueText.parse(columns.get(i).type(), texts.get(i));
      }
      return;
    }
    outer.fill(viewKey, row);
    in.wrap(name);
    for (int i = outer.columns.size(); i < columns.size(); i++) {
      row[i] = ValueCodec.readNullable(columns.get(i).type(), in);
    }
  }
}
