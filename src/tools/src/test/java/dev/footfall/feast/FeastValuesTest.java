package dev.footfall.feast;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.client.Status;
import dev.footfall.value.TypeText;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueType;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FeastValuesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BOOLEAN                  | false                     | Bool           | false               | PRESENT
          SMALLINT                 | -3                        | Int32          | -3                  | PRESENT
          BIGINT                   | 9007199254740993          | Int64          | 9007199254740993    | PRESENT
          DOUBLE                   | 2                         | Float64        | 2.0                 | PRESENT
          DOUBLE                   | "NaN"                     | Float64        | null                | NULL_VALUE
          FLOAT                    | 0.1                       | Float32        | 0.10000000149011612 | PRESENT
          DECIMAL(10, 0)           | 12                        | Float64        | 12.0                | PRESENT
          DECIMAL(12, 8)           | 0.00000001                | Float64        | 0.00000001          | PRESENT
          STRING                   | ""                        | String         | ""                  | PRESENT
          TIME(0)                  | "06:30:00"                | String         | "06:30:00"          | PRESENT
          DATE                     | "1970-01-02"              | UnixTimestamp  | 86400               | PRESENT
          TIMESTAMP(3)             | "1970-01-01T00:01:00.9"   | UnixTimestamp  | 60                  | PRESENT
          TIMESTAMP_LTZ(3)         | "1969-12-31T23:59:59.5Z"  | UnixTimestamp  | -1                  | PRESENT
          ARRAY<DECIMAL(3, 0)>     | [1,2]                     | Array(Float64) | [1.0,2.0]           | PRESENT
          ARRAY<INT>               | []                        | Array(Int32)   | []                  | NULL_VALUE
          ARRAY<INT>               | [1,null]                  | Array(Int32)   | [1,null]            | INVALID
          ARRAY<DOUBLE>            | [1,"NaN"]                 | Array(Float64) | [1.0,null]          | INVALID
          ARRAY<ARRAY<INT>>        | [[1],[]]                  | String         | "[[1],[]]"          | PRESENT
          ARRAY<ARRAY<INT>>        | []                        | String         | "[]"                | PRESENT
          ARRAY<ROW<`a` DATE>>     | [{"a":"1970-01-01"}]      | Array(Map)     | [{"a":0}]           | PRESENT
          MAP<INT, DOUBLE>         | {"1":2,"2":null}          | Map            | {"1":2.0,"2":null}  | PRESENT
          MAP<INT, DOUBLE>         | {}                        | Map            | {}                  | NULL_VALUE
          MAP<INT, ARRAY<INT>>     | {"1":[null]}              | Map            | {"1":[null]}        | INVALID
          ROW<`a` ARRAY<INT>>      | {"a":[]}                  | Map            | {"a":[]}            | INVALID
          """)
  void aValueIsWrittenAsItsFeastTypeAndIsPresentIfFeastsClientCanReadIt(
      String sqlType, String ours, String feastType, String feasts, FieldStatus status)
      throws IOException {
    ValueType type = TypeText.parse(sqlType);
    Object value = ValueJson.parse(type, ours);

    assertThat(FeastTypes.of(type)).isEqualTo(feastType);
    assertThat(ValueJson.line(json -> FeastValues.write(json, type, value))).isEqualTo(feasts);
    assertThat(FieldStatus.of(Status.PRESENT, type, value)).isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource({
    "UNREADABLE, , INVALID",
    "FILLING, , NOT_FOUND",
    "NOT_COMPUTED, , NOT_FOUND",
    "STALE, 3, OUTSIDE_MAX_AGE",
    "INCOMPLETE, 3, INVALID",
    "UNKNOWN, 0, PRESENT",
    "UNKNOWN, , NOT_FOUND",
    "NULL, , NULL_VALUE"
  })
  void onlyAQuerysCurrentResultIsPresent(Status ours, Long value, FieldStatus feasts) {
    assertThat(FieldStatus.of(ours, ValueType.BIGINT, value)).isEqualTo(feasts);
  }
}
