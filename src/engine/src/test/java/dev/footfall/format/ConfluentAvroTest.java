package dev.footfall.format;

import static dev.footfall.format.Decoding.column;
import static dev.footfall.format.Producers.EVENT;
import static dev.footfall.format.Producers.EVENT_FIELDS;
import static dev.footfall.format.Producers.avro;
import static dev.footfall.format.Producers.field;
import static dev.footfall.format.Producers.framed;
import static dev.footfall.format.Producers.schema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.UnavailableException;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Tables;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.format.avro.AvroTypes;
import dev.footfall.format.registry.SchemaRegistry;
import dev.footfall.format.registry.StandInRegistry;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.EventTable.Format;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfluentAvroTest {
  private static final String FIRST =
      schema(EVENT_FIELDS, field("n", "'int'"), field("note", "['null','string']"));
  private static final ClassLoader CODE = ConfluentAvroTest.class.getClassLoader();

  @TempDir Path folder;
  private StandInRegistry registry;
  private byte[] record;

  @BeforeEach
  void start() throws IOException {
    registry = new StandInRegistry();
    record = produce(FIRST, "'n':1,'note':{'string':'hi'}");
  }

  @AfterEach
  void stop() {
    registry.close();
  }

  @Test
  void fieldsMayBeAddedRemovedReorderedAndWidened() throws IOException {
    Decoding decoding = new Decoding(table(Map.of()));
    byte[] second =
        produce(
            schema(
                field("coupon", "'string'"),
                field("note", "'string'"),
                field("n", "'long'"),
                EVENT_FIELDS),
            "'coupon':'X','note':'ho','n':5000000000");
    byte[] third = produce(schema(EVENT_FIELDS, field("n", "'double'")), "'n':3.0");

    for (int i = 0; i < 2; i++) {
      assertThat(decoding.extras(record)).containsExactly(1L, "hi");
      assertThat(decoding.extras(second)).containsExactly(5000000000L, "ho");
      assertThat(decoding.extras(third)).containsExactly(3L, null);
    }
    assertThat(decoding.row(second).undeclared()).isEqualTo("{\"coupon\":\"X\"}");
    assertThat(registry.requests()).isEqualTo(3);
  }

  @Test
  void aWrongRecordSaysWhatIsWrong() {
    Decoding decoding = new Decoding(table(Map.of()));
    int protobuf =
        registry.register("other", "syntax = \"proto3\";", Map.of("schemaType", "PROTOBUF"));

    assertThat(decoding.rejection(framed(99, new byte[3])))
        .startsWith("malformed: unknown schema id 99");
    assertThat(decoding.rejection(framed(-1, new byte[3])))
        .startsWith("malformed: unknown schema id -1");
    assertThat(decoding.rejection(framed(protobuf, new byte[3]))).endsWith("is PROTOBUF, not Avro");
    assertThat(decoding.rejection(framed(registry.register("other", "{"), new byte[3])))
        .contains("is not valid");
    assertThat(decoding.rejection("{}".getBytes(UTF_8)))
        .contains("does not start with a zero byte");
    for (int length = 0; length < record.length; length++) {
      assertThat(decoding.rejection(Arrays.copyOf(record, length))).contains("cut short");
    }
  }

  @Test
  void aRegistryThatIsDownRejectsNothing() {
    Decoding decoding = new Decoding(table(Map.of()));
    registry.setDown(true);
    assertThatThrownBy(() -> decoding.decode(record))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining(registry.url());

    assertThat(Codecs.registryProblem(table(Map.of()))).isPresent();

    registry.setDown(false);
    assertThat(decoding.row(record).user()).isEqualTo("ann");
    assertThat(Codecs.registryProblem(table(Map.of()))).isEmpty();
  }

  @Test
  void aWrongPathIsNotTakenForAnUnknownId() {
    Decoding decoding = new Decoding(table(Map.of(FormatOptions.URL, registry.url() + "/wrong")));

    assertThatThrownBy(() -> decoding.decode(record))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("HTTP 404");
  }

  @Test
  void theNextAddressIsTriedIfOneFails() throws IOException {
    try (StandInRegistry down = new StandInRegistry()) {
      down.setDown(true);

      assertThat(
              new Decoding(
                      table(Map.of(FormatOptions.URL, down.url() + ", " + registry.url() + "/")))
                  .row(record)
                  .user())
          .isEqualTo("ann");
    }
  }

  @Test
  void anIdIsUnknownOnlyIfEveryAddressSaysSo() throws IOException {
    try (StandInRegistry behind = new StandInRegistry()) {
      EventTable table = table(Map.of(FormatOptions.URL, behind.url() + "," + registry.url()));

      assertThat(new Decoding(table).row(record).user()).isEqualTo("ann");
      assertThat(new Decoding(table).rejection(framed(99, new byte[3])))
          .contains("unknown schema id");
      registry.setDown(true);
      assertThatThrownBy(() -> new Decoding(table).decode(record))
          .isInstanceOf(UnavailableException.class);
    }
  }

  @Test
  void aWrongAddressInAReferenceRejectsNothing() throws IOException {
    Path url = Files.writeString(folder.resolve("url"), "http://127.0.0.1:80811");

    assertThatThrownBy(
            () ->
                new Decoding(table(Map.of(FormatOptions.URL, "${file:" + url + "}")))
                    .decode(record))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("not of the form");
  }

  @ParameterizedTest
  @CsvSource({
    "basic-auth.user-info, Aladdin:, open sesame, Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==",
    "bearer-auth.token, '', t0k3n, Bearer t0k3n"
  })
  void refusedCredentialsRejectNothingAndAreReadAgain(
      String option, String user, String secret, String header) throws IOException {
    Path file = folder.resolve("secret");
    registry.requireAuthorization(header);
    Decoding decoding =
        new Decoding(table(Map.of("avro-confluent." + option, user + "${file:" + file + "}")));
    assertThatThrownBy(() -> decoding.decode(record))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining(file.toString());

    Files.writeString(file, "expired");
    assertThatThrownBy(() -> decoding.decode(record))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("refuses the credentials")
        .hasMessageNotContaining("expired");

    Files.writeString(file, secret + "\r\n");
    assertThat(decoding.row(record).user()).isEqualTo("ann");
  }

  @Test
  void bothSidesOfTlsProveWhoTheyAre() throws Exception {
    Path store = folder.resolve("keys.p12");
    List<String> keytool =
        new ArrayList<>(
            List.of(
                System.getProperty("java.home") + "/bin/keytool", "-keystore", store.toString()));
    keytool.addAll(
        List.of(
            "-genkeypair -alias own -keyalg EC -dname CN=test -ext san=ip:127.0.0.1 -storepass changeit"
                .split(" ")));
    assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
    KeyStore keys = KeyStore.getInstance(store.toFile(), "changeit".toCharArray());
    Path pem =
        Files.writeString(
            folder.resolve("ca.pem"),
            "-----BEGIN CERTIFICATE-----\n"
                + Base64.getMimeEncoder().encodeToString(keys.getCertificate("own").getEncoded())
                + "\n-----END CERTIFICATE-----\n");
    String password = "${file:" + Files.writeString(folder.resolve("password"), "changeit") + "}";

    try (StandInRegistry secured = StandInRegistry.withTls(context(keys))) {
      secured.register("t-value", FIRST);
      Map<String, String> options = new HashMap<>(Map.of(FormatOptions.URL, secured.url()));
      assertThatThrownBy(() -> new Decoding(table(options)).decode(record))
          .isInstanceOf(UnavailableException.class)
          .hasMessageContaining("SSLHandshakeException");
      options.put(FormatOptions.TRUSTSTORE, pem.toString());
      assertThatThrownBy(() -> new Decoding(table(options)).decode(record))
          .isInstanceOf(UnavailableException.class);

      options.putAll(
          Map.of(
              FormatOptions.KEYSTORE, store.toString(), FormatOptions.KEYSTORE_PASSWORD, password));
      assertThat(new Decoding(table(options)).row(record).user()).isEqualTo("ann");
      options.putAll(
          Map.of(
              FormatOptions.TRUSTSTORE,
              store.toString(),
              FormatOptions.TRUSTSTORE_PASSWORD,
              password));
      assertThat(new Decoding(table(options)).row(record).user()).isEqualTo("ann");
    }
  }

  @Test
  void aSchemaMayReferToOthers() throws IOException {
    String money =
        "{'type':'record','name':'Money','fields':[%s]}".formatted(field("cents", "'long'"));
    registry.register("shop money", money.replace('\'', '"'));
    int id =
        registry.register(
            "t-value",
            schema(EVENT_FIELDS, field("price", "'Money'")),
            Map.of(
                "references",
                List.of(Map.of("name", "Money", "subject", "shop money", "version", 1))));
    byte[] value =
        avro(schema(EVENT_FIELDS, field("price", money)), EVENT + ",'price':{'cents':5}");

    assertThat(new Decoding(table(Map.of())).row(framed(id, value)).undeclared())
        .isEqualTo("{\"price\":{\"cents\":5}}");
    assertThat(
            AvroTypes.columns(
                new SchemaRegistry(table(Map.of()).options()).latest("t-value").orElseThrow()))
        .endsWith(
            new Column("event_time", ValueType.INSTANT),
            new Column("price", ValueType.row(List.of("cents"), List.of(ValueType.BIGINT))));
  }

  @Test
  void rowsAreWrittenWithTheSubjectsSchemaOrElseRegisterOne() throws IOException {
    RawRecord row = RawRecord.ofText(("{" + EVENT + ",'n':1,'note':'hi'}").replace('\'', '"'));
    SchemaRegistry client = new SchemaRegistry(table(Map.of()).options());

    assertThat(new RecordEncoder(table(Map.of()), CODE).encode(row).value()).isEqualTo(record);

    assertThat(client.latest("new")).isEmpty();
    byte[] written =
        new RecordEncoder(table(Map.of(FormatOptions.SUBJECT, "new")), CODE).encode(row).value();
    assertThat(ByteBuffer.wrap(written).getInt(1)).isEqualTo(2);
    assertThat(Producers.readAvro(client.latest("new").orElseThrow().text(), written, 5))
        .isEqualTo(
            "{'user_id': 'ann', 'event_type': 'buy', 'event_time': 1710000000000, 'n': 1, 'note': 'hi'}");

    String stated = schema(field("note", "'string'"), field("n", "'long'"), EVENT_FIELDS);
    assertThat(
            new RecordEncoder(table(Map.of(FormatOptions.REGISTERED_SCHEMA, stated)), CODE)
                .encode(row)
                .value())
        .isEqualTo(framed(3, avro(stated, EVENT + ",'n':1,'note':'hi'")));
  }

  @Test
  void aReplayIsCheckedThroughTheRegistryOfTheNewTable() {
    EventTable current = table(Map.of());
    EventTable stored =
        current.with(current.format(), current.fields(), FormatOptions.parsing(current));
    EventTable narrower =
        Tables.of("t", Format.AVRO_CONFLUENT, current.options(), column("note", ValueType.INT));
    List<RawRecord> records = List.of(RawRecord.of(record));

    assertThat(stored.options()).isEmpty();
    assertThat(ReplayCheck.loss(stored, current, records)).isEmpty();
    assertThat(ReplayCheck.loss(stored, narrower, records).orElseThrow())
        .contains("'hi' is not a number");
    assertThat(
            ReplayCheck.loss(stored, Tables.of("t", Format.JSON, Map.of()), records).orElseThrow())
        .contains("rejected");
  }

  private static SSLContext context(KeyStore keys) throws GeneralSecurityException {
    KeyManagerFactory own = KeyManagerFactory.getInstance("PKIX");
    own.init(keys, "changeit".toCharArray());
    TrustManagerFactory trusted = TrustManagerFactory.getInstance("PKIX");
    trusted.init(keys);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(own.getKeyManagers(), trusted.getTrustManagers(), null);
    return context;
  }

  private byte[] produce(String schema, String fields) throws IOException {
    return framed(registry.register("t-value", schema), avro(schema, EVENT + "," + fields));
  }

  private EventTable table(Map<String, String> more) {
    Map<String, String> options = new HashMap<>(more);
    options.putIfAbsent(FormatOptions.URL, registry.url());
    return Tables.of(
        "t",
        Format.AVRO_CONFLUENT,
        options,
        column("n", ValueType.BIGINT),
        column("note", ValueType.STRING));
  }
}
