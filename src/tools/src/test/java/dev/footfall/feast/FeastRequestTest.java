package dev.footfall.feast;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import dev.footfall.schema.Column;
import dev.footfall.schema.ViewSchema;
import dev.footfall.value.ValueType;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FeastRequestTest {
  @Test
  void keysAreInTheViewsOrderAndKeepTheirDigits() {
    FeastRequest request =
        parse(
            """
            {'features':['v:a'],'feature_service':null,'full_feature_names':null,'other':1,
             'entities':{'amount':[12345678901234567890.10],'user':[7]}}
            """);

    assertThat(request.keys(view(new Column("amount", ValueType.decimal(38, 2)))))
        .containsExactly(List.of("7", "12345678901234567890.10"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ""                                                                    | must be as in
          []                                                                    | must be as in
          {'features':['v:a'],'entities':{'user':[1]}} 1                        | not JSON
          {'features':['v:a'],'entities':{'user':[1e99999999999]}}              | not JSON
          {'features':[],'entities':{'user':[1]}}                               | must be as in
          {'features':['v:a'],'entities':{}}                                    | must be as in
          {'features':['a'],'entities':{'user':[1]}}                            | view:feature
          {'features':[':a'],'entities':{'user':[1]}}                           | view:feature
          {'features':['v:a'],'entities':{'user':1}}                            | arrays of one length
          {'features':['v:a'],'entities':{'user':[1],'b':[]}}                   | arrays of one length
          {'features':['v:a'],'entities':{'user':[1]},'full_feature_names':'x'} | true or false
          {'features':['v:a'],'entities':{'other':[1]}}                         | The key of v is (user)
          {'features':['v:a'],'entities':{'user':[null]}}                       | cannot be 'null'
          {'features':['v:a'],'entities':{'user':[[1]]}}                        | cannot be '[1]'
          {'features':['v:a'],'entities':{'user':[7.0]}}                        | cannot be '7.0'
          """)
  void aMistakeIsExplained(String body, String message) {
    assertThatThrownBy(() -> parse(body).keys(view()))
        .isInstanceOf(FootfallException.class)
        .hasMessageContaining(message);
  }

  private static FeastRequest parse(String body) {
    return FeastRequest.parse(body.replace('\'', '"').getBytes(UTF_8));
  }

  private static ViewSchema view(Column... otherKeys) {
    return new ViewSchema(
        "v",
        Stream.concat(Stream.of(new Column("user", ValueType.STRING)), Stream.of(otherKeys))
            .toList(),
        List.of());
  }
}
