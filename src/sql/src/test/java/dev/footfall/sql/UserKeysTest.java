package dev.footfall.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.schema.UserKeys;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests which keys belong to a single user. Erasing a user deletes the rows under those keys, so a
 * key that several users share must never be among them.
 */
class UserKeysTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          user_id BIGINT, uid AS user_id;             uid;                         true;  true
          user_id BIGINT;                             CAST(user_id AS STRING);     true;  true
          uid INT, user_id AS CAST(uid AS STRING);    uid;                         true;  true
          uid STRING, user_id AS uid;                 uid;                         true;  true
          user_id STRING;                             'u:' || MD5(user_id);        false; true
          uid STRING, user_id AS CAST(uid AS BIGINT); uid;                         false; true
          mail STRING, user_id AS LOWER(mail);        SHA256(mail);                false; true
          user_id STRING;                             LOWER(user_id);              false; false
          user_id STRING;                             CAST(user_id AS VARCHAR(2)); false; false
          user_id BIGINT;                             MOD(user_id, 10);            false; false
          a STRING, b STRING, user_id AS a || b;      a;                           false; false
          """)
  void findsTheKeysThatBelongToOneUser(
      String columns, String key, boolean isId, boolean isOneUsers) {
    Definitions definitions =
        Shop.compile(
            """
            CREATE TABLE events (event_type STRING, event_time TIMESTAMP_LTZ(3), %1$s)
            WITH ('connector' = 'footfall', 'topic' = 'shop', 'format' = 'json');
            CREATE TEMPORARY VIEW keyed AS SELECT %2$s AS k FROM events;
            CREATE VIEW profile AS SELECT k, COUNT(*) AS n FROM keyed GROUP BY k;
            """
                .formatted(columns, key));
    View view = definitions.view("profile");

    assertThat(definitions.userColumn(view)).isEqualTo(isId ? 0 : -1);
    assertThat(
            UserKeys.belongsToOneUser(
                view.branches().get(0).keys().get(0), definitions.onlyTable()))
        .isEqualTo(isOneUsers);
  }
}
