package dev.footfall.feature;

import dev.footfall.schema.Column;
import dev.footfall.schema.Expression;
import java.io.Serializable;
import java.util.List;

/**
 * One stored column of a view.
 *
 * @param qualifier the HBase qualifier, such as {@code stat:order_cnt_30d}
 * @param value an expression over the group row
 * @param measures the indexes of the view's measures that the value depends on
 * @param aggregates the indexes of the group row's aggregates that it or the HAVING reads. Without
 *     {@link Nesting}, these are the measures.
 * @param sql the expression as the user wrote it
 * @param fingerprint equal for two features of a view that mean the same, whatever their names
 */
public record Feature(
    String qualifier,
    Expression value,
    List<Integer> measures,
    List<Integer> aggregates,
    String sql,
    String fingerprint)
    implements Serializable {

  public Feature {
    measures = List.copyOf(measures);
    aggregates = List.copyOf(aggregates);
  }

  /** Creates a feature of a view that groups its events once. */
  public Feature(
      String qualifier, Expression value, List<Integer> measures, String sql, String fingerprint) {
    this(qualifier, value, measures, measures, sql, fingerprint);
  }

  public Column column() {
    return new Column(qualifier, value.type());
  }
}
