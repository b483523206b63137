package dev.footfall.init;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CsvDraftTest {
  @TempDir Path folder;

  @Test
  void readsAGermanSpreadsheet() throws IOException {
    Drafted draft =
        Drafted.of(
            folder,
            "\uFEFFUmsätze März;;;;\r\n\r\nKundennummer;Datum;Betrag;Menge;Gewicht\r\n"
                + "007;01.03.2024 09:05;1.234,50;2;0,5\r\n"
                + "012;02.03.2024 17:30;3,5;1.000;12\r\n",
            "--time-zone=Europe/Berlin");

    assertThat(draft.rows())
        .containsExactly(
            "007|2024-03-01T08:05:00Z|1234.50|2|0.5", "012|2024-03-02T16:30:00Z|3.50|1000|12.0");
    assertThat(draft.result().out()).contains("day comes before the month is a guess");
  }

  @Test
  void aMarkThatCouldMeanEitherIsNotGuessed() throws IOException {
    Drafted draft =
        Drafted.of(folder, "user,time,weight\na,2024-03-01,\"1,234\"\nb,2024-03-01,\"7,500\"\n");

    assertThat(draft.columns()).contains("weight STRING");
    assertThat(draft.result().out()).contains("thousands or decimals");
  }

  @Test
  void digitsThatAreNoQuantityStayText() throws IOException {
    Drafted draft =
        Drafted.of(
            folder,
            """
            user,time,shelf,trace,StockCode,size,visits,gift
            9223372036854775808,1710064800,01,2103807459595387724,21154,38,3,true
            1,1710064801,17,2053013552326770905,79321,40,-4,False
            1,1710064802,17,2053013552326770905,79321,XL,5,
            """);

    assertThat(draft.columns())
        .containsExactly(
            "user_id STRING",
            "event_time TIMESTAMP_LTZ(3)",
            "shelf STRING",
            "trace STRING",
            "stock_code STRING",
            "size STRING",
            "visits BIGINT",
            "gift BOOLEAN");
    assertThat(draft.rows().get(0))
        .isEqualTo(
            "9223372036854775808|2024-03-10T10:00:00Z|01|2103807459595387724|21154|38|3|true");
  }

  @Test
  void rowsWithNoUserOrNoTypeAreAccepted() throws IOException {
    Drafted draft =
        Drafted.of(
            folder,
            """
            CustomerID,action,time,score
            16353.0,buy,1710064800,NA
            ,buy,1710064800,7
            NA,,1710064800,8
            """);

    assertThat(draft.rows())
        .containsExactly(
            "16353|buy|2024-03-10T10:00:00Z|null",
            "null|buy|2024-03-10T10:00:00Z|7",
            "null|null|2024-03-10T10:00:00Z|8");
    assertThat(draft.result().err()).contains("2 of 3 sampled events have no user");
  }

  @Test
  void aRowOfTotalsChangesNoType() throws IOException {
    Drafted draft =
        Drafted.of(folder, "time,user,size\n1710064800,u,1\n1710064800,v,2\nTotal,,3 pcs\n");

    assertThat(draft.columns()).contains("size BIGINT");
    assertThat(draft.result().err()).contains("accepts 2 of 3").doesNotContain("no user");
  }

  @Test
  void aFileWithNoHeaderLosesNoRow() throws IOException {
    String rows = "1210000000,1715,pv,1511658000\n1710000000,22,buy,1511658060\n";

    assertThat(Drafted.of(folder, rows).rows())
        .containsExactly(
            "1210000000|1715|pv|2017-11-26T01:00:00Z", "1710000000|22|buy|2017-11-26T01:01:00Z");
    assertThat(Drafted.of(folder, rows, "--columns=item_id,buyer,behavior,ts").columns())
        .containsExactly(
            "item_id STRING", "user_id STRING", "event_type STRING", "event_time TIMESTAMP_LTZ(3)");
    assertThat(Drafted.of(folder, rows, "--columns=a,b").refusal())
        .contains("--columns has 2 names", "4 cells");
  }

  @Test
  void namesStayTextWhateverTheyHold() throws IOException {
    Drafted draft =
        Drafted.of(
            folder,
            ",user,\"order\ntime\",select,it's,a`b,\"x\"\"; DROP --\",*/,\033[2J,pi,2nd,Größe,größe,twice,twice\n"
                + "0,u,1710064800,a,b,c,d,e,f,g,h,i,j,k,l\n");

    assertThat(draft.rows()).containsExactly("u|2024-03-10T10:00:00Z|a|b|c|d|e|f|g|h|i|j");
    assertThat(draft.result().out() + draft.result().err())
        .doesNotContain("\033")
        .contains("Column 1 is left out", "Column 15 is left out");
  }

  @Test
  void textOverSeveralLinesDoesNotHideTheDelimiter() throws IOException {
    String row = "u,1710064800,\"Good; cheap\nFast; polite\"\n";

    assertThat(Drafted.of(folder, "user,time,review\n" + row.repeat(3)).rows())
        .hasSize(3)
        .containsOnly("u|2024-03-10T10:00:00Z|Good; cheap\nFast; polite");
  }

  @Test
  void findsHowQuotesAreWritten() throws IOException {
    assertThat(Drafted.of(folder, "user,time,title\nu,1710064800,\"27\\\" monitor\"\n").rows())
        .containsExactly("u|2024-03-10T10:00:00Z|27\" monitor");
    assertThat(
            Drafted.of(folder, "user\ttime\tq\nu\t1710064800\t\"red\nv\t1710064800\t27\"\n").rows())
        .containsExactly("u|2024-03-10T10:00:00Z|\"red", "v|2024-03-10T10:00:00Z|27\"");
    assertThat(Drafted.of(folder, "u1\1buy\1\\N\0012024-03-10 10:00:00\n").rows())
        .containsExactly("u1|buy|null|2024-03-10T10:00:00Z");
  }

  @Test
  void aFolderGivesItsPartitionsAndTheColumnsThatAllFilesHave() throws IOException {
    Files.writeString(
        Files.createDirectory(folder.resolve("country=DE")).resolve("a.csv"),
        "user,time\nu,1710064800\n");
    Files.writeString(
        Files.createDirectory(folder.resolve("country=FR")).resolve("a.csv"),
        "user,coupon,time\nv,X,1710064800\n");

    Drafted draft = Drafted.from(folder);

    assertThat(draft.rows())
        .containsExactly("u|2024-03-10T10:00:00Z|DE", "v|2024-03-10T10:00:00Z|FR");
    assertThat(draft.result().err()).contains("some files lack them: coupon");
  }

  @Test
  void readsOnlyTheStartOfALargeFile() throws IOException {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(zipped)) {
      out.write("user,time,price\n".getBytes(UTF_8));
      for (int i = 0; i < 100_000; i++) {
        out.write(("u" + i + ",1710064800,1.5\n").getBytes(UTF_8));
      }
    }
    // A reader that went on to the end would fail there.
    byte[] cut = Arrays.copyOf(zipped.toByteArray(), zipped.size() - 100);

    Drafted draft = Drafted.from(Files.write(folder.resolve("large.csv.gz"), cut));

    assertThat(draft.columns()).contains("price DECIMAL(18, 4)");
    assertThat(draft.result().out()).contains("other records may differ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1710064800                | 1710064800000
          1710064800000000          | 1710064800000000
          1710064800000000000       | 1710064800000000000
          20240310100000            | 20240310100000
          10/3/2024 10:00           | 25/3/2024 10:00:30
          3/10/24 10:00 AM          | 3/25/24 1:00 PM
          10/Mar/2024:11:00:00 +0100 | 11/Mar/2024:11:00:00 +0100
          Sun Mar 10 10:00:00 UTC 2024 | Mon Mar 11 10:00:00 UTC 2024
          """)
  void findsHowTimesAreWritten(String tenOnMarchTenth, String other) throws IOException {
    List<String> rows =
        Drafted.of(folder, "user,seen\nu,%s\nv,%s\n".formatted(tenOnMarchTenth, other)).rows();

    assertThat(rows.get(0)).isEqualTo("u|2024-03-10T10:00:00Z");
    assertThat(rows.get(1)).startsWith("v|2024-03-");
  }

  @Test
  void asksWhetherTheDayOrTheMonthComesFirst() throws IOException {
    String rows = "user,time\nu,12/1/2010 8:26\n";

    assertThat(Drafted.of(folder, rows).refusal())
        .contains("--time-format \"d/M/yyyy H:mm\" or --time-format \"M/d/yyyy H:mm\"");
    assertThat(Drafted.of(folder, rows, "--time-format=M/d/yyyy H:mm").rows())
        .containsExactly("u|2010-12-01T08:26:00Z");
  }

  @Test
  void asksForTheZoneOfAnAmbiguousAbbreviation() throws IOException {
    String rows = "user,time\nu,Sun Mar 03 18:00:00 CST 2024\n";

    assertThat(Drafted.of(folder, rows).refusal()).contains("--time-zone").doesNotContain("2024");
    assertThat(Drafted.of(folder, rows, "--time-zone=Asia/Shanghai").rows())
        .containsExactly("u|2024-03-03T10:00:00Z");
  }
}
