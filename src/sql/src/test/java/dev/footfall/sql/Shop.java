package dev.footfall.sql;

import dev.footfall.feature.Branch;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.schema.Expression;
import org.jspecify.annotations.Nullable;

/** A small event table, on one line, so that what follows it starts on line 2. */
final class Shop {
  static final String TABLE =
      "CREATE TABLE events (user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3),"
          + " item STRING, quantity INT, price DECIMAL(12, 2))"
          + " WITH ('connector' = 'footfall', 'topic' = 'shop', 'format' = 'json');\n";

  private Shop() {}

  static Definitions compile(String text) {
    return DefinitionCompiler.compile(text, "features.sql", Shop.class.getClassLoader());
  }

  static View view(String query) {
    return compile(TABLE + "CREATE VIEW profile AS " + query).view("profile");
  }

  static View byUser(String columns) {
    return view("SELECT user_id, " + columns + " FROM events GROUP BY user_id");
  }

  static Branch.Term firstTerm(View view) {
    return view.branches().get(0).terms().get(0);
  }

  static @Nullable Object evaluate(Expression expression, @Nullable Object... row) {
    return expression.open(Shop.class.getClassLoader()).evaluate(row);
  }
}
