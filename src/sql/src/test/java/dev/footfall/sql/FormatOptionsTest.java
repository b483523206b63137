package dev.footfall.sql;

import static dev.footfall.sql.TableTexts.COLUMNS;
import static dev.footfall.sql.TableTexts.compile;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.event.EventRow;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Rejection;
import dev.footfall.event.Tables;
import dev.footfall.event.text.EventOptions;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.format.Decoding;
import dev.footfall.format.EventDecoder;
import dev.footfall.format.RecordEncoder;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Manifest;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.formats.csv.CsvFormatFactory;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.SerializationFormatFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormatOptionsTest {
  private static final String CONFLUENT =
      "'format' = 'avro-confluent', 'avro-confluent.url' = 'http://127.0.0.1:1'";
  private static final String PIPES =
      "'format' = 'pipes', 'pipes.field-delimiter' = '|', 'pipes.disable-quote-character' = 'true'";
  private static final String PIPE_COLUMNS = COLUMNS + ", price DECIMAL(6, 2), tags ARRAY<STRING>";

  /** A plug-in, which only a class loader that lists it as a service can find. */
  public static final class Pipes
      implements DeserializationFormatFactory, SerializationFormatFactory {
    private final CsvFormatFactory csv = new CsvFormatFactory();

    @Override
    public String factoryIdentifier() {
      return "pipes";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
      return csv.requiredOptions();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
      return csv.optionalOptions();
    }

    @Override
    public DecodingFormat<DeserializationSchema<RowData>> createDecodingFormat(
        DynamicTableFactory.Context context, ReadableConfig options) {
      return csv.createDecodingFormat(context, options);
    }

    @Override
    public EncodingFormat<SerializationSchema<RowData>> createEncodingFormat(
        DynamicTableFactory.Context context, ReadableConfig options) {
      return csv.createEncodingFormat(context, options);
    }
  }

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
      'format' = 'avro-confluent' | :1: | needs 'avro-confluent.url'
      'format' = 'avro-confluent', 'avro-confluent.url' = 'registry:8081' | :4: | give an address
      'format' = 'avro-confluent', 'avro-confluent.url' = 'http://me:hunter2@127.0.0.1' | :4: | out of the address
      %s, 'avro-confluent.basic-auth.user-info' = 'me:hunter2' | :4: | ${env:NAME}
      %s, 'avro-confluent.basic-auth.user-info' = '${env:ME}:hunter2' | :4: | ${env:NAME}
      %s, 'avro-confluent.bearer-auth.token' = 'hunter2' | :4: | ${env:NAME}
      %s, 'avro-confluent.ssl.keystore.password' = 'hunter2${env:A}' | :4: | ${env:NAME}
      %s, 'avro-confluent.basic-auth.credentials-source' = 'URL' | :4: | use 'USER_INFO'
      %s, 'avro-confluent.properties.basic.auth.user.info' = 'me:hunter2' | :4: | is not an option
      'format' = 'avro', 'avro-confluent.subject' = 's' | :4: | needs 'format' = 'avro-confluent'
      'format' = 'avro', 'avro.schema' = '{"type": "recrod"}' | :4: | 'avro.schema'
      'format' = 'avro', 'avro.schema' = '"string"' | :4: | not records
      'format' = 'protobuf' | :1: | 'protobuf.message-class-name'
      'format' = 'protobuf', 'protobuf.message-class-name' = 'shop.Gone' | :4: | FOOTFALL_JARS
      'format' = 'maxwell-json' | :4: | update and delete rows
      'format' = 'raw', 'raw.charsett' = 'hunter2' | :4: | has no option 'charsett'
      'format' = 'sealed', 'sealed.api-secret' = 'hunter2' | :4: | ${env:NAME}
      'format' = 'sealed', 'sealed.secret-key' = 'hunter2' | :4: | ${env:NAME}
      'format' = 'sealed', 'sealed.apiKey' = 'hunter2' | :4: | ${env:NAME}
      'format' = 'sealed', 'sealed.properties' = 'a:b,basic.auth.user.info:u:hunter2' | :4: | ${env:NAME}
      'format' = 'sealed', 'sealed.jaas' = 'Login required password="hunter2";' | :4: | ${env:NAME}
      'format' = 'sealed', 'sealed.properties' = 'db:pg://me:hunter2@127.0.0.1' | :4: | ${env:NAME}
      'format' = 'json', 'key.format' = 'avro-confluent', 'key.fields' = 'user_id', 'key.avro-confluent.bearer-auth.token' = 'hunter2' | :4: | ${env:NAME}
      'format' = 'avro-confluent', 'avro-confluent.url' = 'http://127.0.0.1:80811' | :4: | give an address
      'format' = 'avro-confluent', 'avro-confluent.url' = 'http://127.0.0.1:8o81' | :4: | give an address
      'format' = 'protobuf', 'protobuf.message-indexes' = 'first' | :4: | give indexes
      """)
  void aMistakeIsRefusedWithoutShowingASecret(String options, String line, String cause) {
    assertThatThrownBy(() -> compile(COLUMNS, options.formatted(CONFLUENT)))
        .isInstanceOf(FootfallException.class)
        .hasMessageStartingWith("f.sql" + line)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      acme.tokenizer | words
      acme.secret-file | /run/key
      acme.properties | basic.auth.user.info:u:${env:PASSWORD},ssl.key.password: ${file:/run/token}
      acme.properties | server:https://token-service:8443
      acme.schema | {"name": "password", "token": {"type": "string"}}
      """)
  void whatOnlyMentionsASecretIsAllowed(String key, String value) {
    EventTable table =
        Tables.of("t", EventTable.Format.PLUG_IN, Map.of("format", "acme", key, value));

    EventOptions.check(table);

    assertThat(FormatOptions.parsing(table)).containsEntry(key, value);
  }

  @Test
  void theRegistrysAddressAndCredentialsAreNotRulesOfParsing() {
    EventTable table =
        compile(
            COLUMNS,
            """
            'value.format' = 'avro-confluent', 'value.avro-confluent.schema-registry.url' = 'https://127.0.0.1:1',
            'avro-confluent.basic-auth.credentials-source' = 'USER_INFO', 'never-store' = 'mail',
            'avro-confluent.basic-auth.user-info' = 'me:${env:NOT_SET_HERE}'""");

    assertThat(table.options()).containsEntry("avro-confluent.url", "https://127.0.0.1:1");
    assertThat(FormatOptions.parsing(table)).isEqualTo(Map.of("never-store", "mail"));
  }

  @Test
  void aPlugInReadsAndWritesWithItsOwnOptions() throws IOException {
    try (URLClassLoader jars = withPipes()) {
      EventTable table = compile(PIPE_COLUMNS, PIPES, jars);
      EventDecoder decoder = new EventDecoder(table, Settings.DEFAULTS, jars);
      String record = "ann|buy|2024-03-09 16:00:00Z|1.5|a;b";
      RawRecord row =
          RawRecord.ofText(
              "{'user_id':'ann','event_type':'buy','event_time':1710000000,'price':1.5,'tags':['a','b']}"
                  .replace('\'', '"'));

      assertThat(
              ((EventRow) decoder.decode(RawRecord.of(record.getBytes(UTF_8)), Long.MAX_VALUE))
                  .cells())
          .containsExactly(
              "ann",
              "buy",
              Instant.ofEpochSecond(1710000000),
              new BigDecimal("1.50"),
              List.of("a", "b"));
      assertThat(((Rejection) decoder.decode(RawRecord.of("ann|buy".getBytes(UTF_8)), 0)).detail())
          .startsWith("the format 'pipes' cannot read");
      assertThat(new RecordEncoder(table, jars).encode(row).value())
          .asString(UTF_8)
          .isEqualTo(record);
    }
  }

  @Test
  void storedDefinitionsAndFilesAreReadWithoutThePlugIn() throws IOException {
    Manifest stored;
    try (URLClassLoader jars = withPipes()) {
      stored =
          DefinitionCompiler.compile(TableTexts.file(COLUMNS, PIPES), "f.sql", jars).manifest();
    }

    Decoding without =
        new Decoding(DefinitionCompiler.compile(stored, hash -> Optional.empty()).onlyTable());

    assertThat(
            without
                .row(
                    RawRecord.ofText(
                        "{\"user_id\":\"ann\",\"event_type\":\"buy\",\"event_time\":1710000000}"))
                .user())
        .isEqualTo("ann");
    assertThatThrownBy(() -> without.decode(new byte[1]))
        .isInstanceOf(FootfallException.class)
        .hasMessageContaining("no jar there has 'pipes'");
  }

  private URLClassLoader withPipes() throws IOException {
    Path services = Files.createDirectories(folder.resolve("META-INF/services"));
    Files.writeString(
        services.resolve("org.apache.flink.table.factories.Factory"), Pipes.class.getName());
    return new URLClassLoader(new URL[] {folder.toUri().toURL()}, getClass().getClassLoader());
  }
}
