package rds.writeback;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OwnerColumnsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
          shop       | (shop = :account OR shop = 'all') AND name <> ':account'
          shop       | COALESCE(shop, :account) = :account AND name IS NOT NULL
          shop       | CAST("Shop" AS text) = :account -- name = :account
          shop       | shop::text IN ('all', :account)
          shop agent | :account IN (shop, agent)
          shop       | SELECT id, name FROM (SELECT * FROM t WHERE t.shop = :account) x
          shop       | SELECT c.id, c.name FROM t c JOIN kinds k ON k.id = c.agent WHERE c.shop IN (:account, 'all')
          shop       | SELECT c.* FROM t AS c JOIN shops s ON s.id = c.shop WHERE s.name = :account OR s.common
          shop       | shop IN (SELECT id FROM shops WHERE name = :account) OR shop IS NULL
          shop       | EXISTS (SELECT 1 FROM shops s WHERE s.id = t.shop AND s.name IN (:account, 'all'))
          ^^         | shop IN (SELECT id FROM shops WHERE name = :account)
          ^^         | SELECT c.* FROM t c JOIN shops s ON s.id = c.shop WHERE s.name = :account
          """)
  void findsWhatMakesARowTheCallers(String expected, String sql) {
    Set<String> found = OwnerColumns.of(sql, "t");
    assertThat(
            String.join(
                " ", Stream.of("id", "name", "shop", "agent").filter(found::contains).toList()))
        .isEqualTo(expected);
  }
}
