package dev.footfall.window;

import dev.footfall.feature.Feature;
import dev.footfall.feature.Level;
import dev.footfall.feature.RowAggregate;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
import dev.footfall.value.ByteWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The inner groups or ranked rows that count in a feature, for people to read.
 *
 * @param columns the rows' key columns and the cells that the feature reads, named by their SQL
 * @param listed some of the rows. Ranked rows are listed newest first, and groups by the argument
 *     of the feature's first aggregate, largest first.
 */
public record InnerRows(
    boolean ranked, List<Column> columns, long count, List<List<@Nullable Object>> listed) {
  @SuppressWarnings("ArrayRecordComponent")
  private record Found(byte[] order, List<@Nullable Object> cells) {}

  /**
   * Lists up to {@code limit} rows of a key that has just been read as of the windows' clock.
   * Returns null if the view has no nesting.
   */
  public static @Nullable InnerRows of(
      View view,
      Feature feature,
      ViewWindows windows,
      String key,
      int limit,
      ClassLoader userCode) {
    Level level = view.nesting().outermost().orElse(null);
    if (level == null) {
      return null;
    }
    boolean ranked = view.nesting().grouped().isEmpty();
    Set<Integer> shown = new TreeSet<>();
    IntStream.range(ranked ? 0 : view.keys().size(), ranked ? 1 : level.keys()).forEach(shown::add);
    feature.aggregates().forEach(index -> shown.addAll(level.aggregates().get(index).cells()));
    // A keyed row may have its time again in a cell that can also be NULL.
    int time = level.columns().lastIndexOf(level.columns().get(0));
    if (ranked && time > 0) {
      shown.remove(0);
      shown.add(time);
    }
    RowProjection projection = new RowProjection(level, userCode);
    List<Found> found = new ArrayList<>();
    windows.visitRows(
        key,
        (row, number) -> {
          System.arraycopy(row, 0, projection.row, 0, row.length);
          byte[] arguments = counted(level, feature, projection, number, windows.clock());
          if (arguments != null) {
            found.add(
                new Found(
                    ranked ? new ByteWriter().writeOrdered(-number).toArray() : arguments,
                    shown.stream()
                        .<@Nullable Object>map(
                            cell -> row[cell] == RowProjection.NO_RESULT ? null : row[cell])
                        .toList()));
          }
        });
    found.sort((one, other) -> Arrays.compareUnsigned(other.order(), one.order()));
    return new InnerRows(
        ranked,
        shown.stream().map(level.columns()::get).toList(),
        found.size(),
        found.stream().limit(limit).map(Found::cells).toList());
  }

  /**
   * Returns the row's arguments for the first of the feature's aggregates that it counts in, if
   * there is one.
   */
  private static byte @Nullable [] counted(
      Level level, Feature feature, RowProjection projection, long number, long asOf) {
    projection.begin(asOf);
    for (int index : feature.aggregates()) {
      RowAggregate aggregate = level.aggregates().get(index);
      byte[] arguments = projection.arguments(index);
      boolean inWindow =
          aggregate.window().start(asOf) <= projection.time()
              && projection.time() < aggregate.window().end(asOf);
      if (arguments != null && aggregate.rows().contains(number) && inWindow) {
        return arguments;
      }
    }
    return null;
  }
}
