package dev.footfall.store.meta;

import java.io.Serializable;

/**
 * Identifies one event table of one pipeline in the meta table.
 *
 * @param table the id that the pipeline's manifest gives the table
 */
public record TableKey(String pipeline, int table) implements Serializable {
  /** Returns the key of the table that a pipeline had first, which in layout 1 is its only one. */
  public static TableKey first(String pipeline) {
    return new TableKey(pipeline, 0);
  }

  String qualifier() {
    return table == 0 ? pipeline : pipeline + "#" + table;
  }
}
