package dev.footfall.eval;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Limits;
import dev.footfall.event.Reason;
import dev.footfall.feature.Branch;
import dev.footfall.feature.Unnest;
import dev.footfall.schema.Expression;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gives the rows that one event has in a branch, after the branch's joins with UNNEST. An instance
 * is for one thread.
 */
public final class UnnestedRows {
  private final List<Unnest> unnests;
  private final List<Expression.Evaluator> collections;
  private final int width;

  public UnnestedRows(Branch branch, ClassLoader userCode) {
    unnests = branch.unnests();
    collections = unnests.stream().map(unnest -> unnest.collection().open(userCode)).toList();
    width = unnests.stream().mapToInt(unnest -> unnest.cell() + 1).max().orElse(0);
  }

  /**
   * Returns the rows. Throws {@link BadRecord} if an array's expression throws, or if there are
   * more than {@link Limits#UNNESTED_ROWS}.
   */
  public List<@Nullable Object[]> of(@Nullable Object[] event) {
    List<@Nullable Object[]> rows = Collections.singletonList(event);
    for (int i = 0; i < unnests.size(); i++) {
      List<@Nullable Object[]> joined = new ArrayList<>();
      for (@Nullable Object[] row : rows) {
        List<?> elements = elements(i, row);
        if (joined.size() + elements.size() > Limits.UNNESTED_ROWS) {
          throw new BadRecord(
              Reason.TOO_LARGE,
              "UNNEST: the event has more than " + Limits.UNNESTED_ROWS + " rows");
        }
        for (Object element : elements) {
          @Nullable Object[] copy = Arrays.copyOf(row, Math.max(row.length, width));
          copy[unnests.get(i).cell()] = element;
          joined.add(copy);
        }
      }
      rows = joined;
    }
    return rows;
  }

  private List<?> elements(int unnest, @Nullable Object[] row) {
    Object collection;
    try {
      collection = collections.get(unnest).evaluate(row);
    } catch (RuntimeException | StackOverflowError thrownBySql) {
      throw new BadRecord(Reason.EXPRESSION, "UNNEST: " + thrownBySql.getMessage());
    }
    List<?> elements =
        collection instanceof Map<?, ?> map
            ? map.entrySet().stream()
                .map(entry -> Arrays.asList(entry.getKey(), entry.getValue()))
                .toList()
            : collection instanceof List<?> list ? list : List.of();
    return elements.isEmpty() && unnests.get(unnest).outer()
        ? Arrays.asList(new Object[1])
        : elements;
  }
}
