package dev.footfall.feature;

import java.io.Serializable;
import java.util.List;

/** What a reader must know of a view: its key columns, and its features by qualifier. */
public record ViewSchema(String name, List<Column> keys, List<Column> features)
    implements Serializable {

  public ViewSchema {
    keys = List.copyOf(keys);
    features = List.copyOf(features);
  }
}
