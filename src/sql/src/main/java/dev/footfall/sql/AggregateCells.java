package dev.footfall.sql;

import java.util.Set;
import org.apache.calcite.sql.SqlCall;

/** The aggregates of one grouping, each of which is a cell of its {@link GroupRow}. */
sealed interface AggregateCells permits ViewMeasureCells, LevelCompiler {
  /**
   * A compiled aggregate.
   *
   * @param index its place among the grouping's aggregates
   * @param counts whether it is 0 over no rows, and not NULL
   * @param measures the indexes of the view's measures that it depends on
   */
  record Cell(int index, Traits result, boolean counts, String canonical, Set<Integer> measures) {}

  /** Compiles a call, and adds its aggregate unless the grouping has an equal one. */
  Cell compile(SqlCall call);
}
