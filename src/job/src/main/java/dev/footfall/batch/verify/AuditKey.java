package dev.footfall.batch.verify;

import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.schema.ViewKey;
import dev.footfall.store.event.IndexKey;
import java.time.LocalDate;
import java.util.List;

/**
 * Identifies a row that an audit checks, in a view's table or in the index.
 *
 * @param view the view's index in the definitions, or {@link #INDEX} for a row of the index table
 * @param key the key columns as a {@link ViewKey}; for the index table they are event type, date
 *     and user
 */
record AuditKey(int view, String key) {
  static final int INDEX = -1;

  static AuditKey of(IndexKey row) {
    return new AuditKey(INDEX, ViewKey.of(row.type(), row.date().toString(), row.user()));
  }

  static AuditKey of(int view, List<String> key) {
    return new AuditKey(view, ViewKey.of(key.toArray()));
  }

  static AuditKey of(Finding finding, Definitions definitions) {
    String view = finding.view();
    List<String> names = definitions.views().stream().map(View::name).toList();
    return of(view == null ? INDEX : names.indexOf(view), finding.key());
  }

  static AuditKey parse(String text) {
    int colon = text.indexOf(':');
    return new AuditKey(Integer.parseInt(text.substring(0, colon)), text.substring(colon + 1));
  }

  String text() {
    return view + ":" + key;
  }

  boolean isIndexRow() {
    return view == INDEX;
  }

  IndexKey indexKey() {
    List<String> parts = ViewKey.split(key, 3);
    return new IndexKey(parts.get(0), LocalDate.parse(parts.get(1)), parts.get(2));
  }

  List<String> columns(Definitions definitions) {
    return ViewKey.split(key, isIndexRow() ? 3 : definitions.views().get(view).keys().size());
  }
}
