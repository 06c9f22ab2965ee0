package rds.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import rds.Failure;
import rds.testing.Engine;
import rds.testing.TestDb;

/**
 * A source's definition is data. Each text here would empty the table {@code kept} if it were run.
 */
class HostileSchemaTest {
  private static final List<String> EXPRESSIONS =
      List.of(
          "wipe()",
          "\"wipe\"()",
          "public.wipe()",
          "abs(wipe())",
          "\"wipe\" (1)",
          "(SELECT wipe())",
          "1 IN \"kept\"",
          "1); DELETE FROM kept; --",
          "1 /*! + wipe() */ + wipe()",
          "CAST(1 AS integer); DELETE FROM kept; --)",
          "CAST('kept' AS pg_catalog.regclass)",
          "'\\'); DELETE FROM kept; --' || wipe()",
          "{fn wipe()}");

  private static final List<String> WORDS =
      List.of(
          "integer); DELETE FROM kept; --",
          "integer DEFAULT (wipe())",
          "integer REFERENCES kept",
          "enum('a') DEFAULT (wipe())",
          "C\" DEFAULT (wipe()) --",
          "x`\"'\\); DELETE FROM kept; --");

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "SQLITE"})
  void nothingIsRun(Engine engine) {
    TestDb target =
        engine.fresh().sql("CREATE TABLE kept (id int PRIMARY KEY)", "INSERT INTO kept VALUES (1)");
    if (engine != Engine.SQLITE) {
      target.sql(
          engine == Engine.POSTGRES
              ? "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM kept; SELECT 1'"
              : "CREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM kept; RETURN 1; END");
    }
    StringBuilder xml = new StringBuilder();
    for (String expression : EXPRESSIONS) {
      xml.append(
          """
          <Table name='e%d'><Column name='id' type='Integer'/><Column name='wipe' type='Integer'><Default value="%s"/></Column>
            <Column name='b' type='Integer'><Generated value="%2$s" stored='true'/></Column><Check value="%2$s"/>
            <Index name='i%1$d'><Part value="%2$s"/></Index><Index where="%2$s"><Part value='id'/></Index>
            <Partitions method='RANGE' key="%2$s"/></Table>"""
              .formatted(EXPRESSIONS.indexOf(expression), escaped(expression)));
    }
    for (String word : WORDS) {
      xml.append(
          """
          <Extension name="%2$s"/><Enum name="t%2$s" declared='t%1$d'><Label name="%2$s"/></Enum><Domain name='d%1$d' declared='d%1$d' base="%2$s"/>
          <Table name='w%1$d'><Option name="%2$s"/><Column name='id' type='Integer' declared="%2$s"/>
            <Column name='e' declared='t%1$d'/><Column name='d' declared='d%1$d'/>
            <Column name="%2$s" type='Text' declared='text' collation="%2$s"><Default value="'%3$s'"/></Column>
            <Index name="%2$s" method="%2$s"><Part value='id'/></Index>
            <Index name="i%2$s"><Part value='id' collation="%2$s" operatorClass="%2$s"/></Index>
            <ForeignKey columns='id' onDelete='cascade'><Parent name='kept' columns='id'/></ForeignKey>
            <Partitions method="%2$s" key='id'/></Table>
          <Table name="%2$s"><Column name='id' type='Integer'/></Table>"""
              .formatted(WORDS.indexOf(word), escaped(word), escaped(word.replace("'", "''"))));
    }
    String name = engine.pick("postgresql", "mysql", "sqlite", "");
    List<String> leftOut =
        SchemaCopy.apply(
                SchemaCopy.parse("<Schema engine='" + name + "'>" + xml + "</Schema>"), target)
            .leftOut();
    // RDS leaves each out by itself, and does not wait for the database to refuse it.
    assertThat(leftOut).noneMatch(what -> what.startsWith("the defaults and other details"));
    for (int i = 0; i < EXPRESSIONS.size(); i++) {
      assertThat(leftOut)
          .contains("the default of e" + i + ".wipe", "the index i" + i + " of e" + i);
      target.sql("INSERT INTO e" + i + " (id) VALUES (1)");
      assertThat(target.rows("SELECT * FROM e" + i)).containsExactly("1|NULL|NULL");
    }
    for (int i = 0; i < WORDS.size(); i++) {
      assertThat(leftOut).contains("the foreign key (id) of w" + i);
      target.sql("INSERT INTO w" + i + " (id) VALUES (2)");
      assertThat(target.rows("SELECT * FROM w" + i)).containsExactly("2|NULL|NULL|" + WORDS.get(i));
    }
    assertThat(target.rows("SELECT id FROM kept")).containsExactly("1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "name='RDS_commits'",
        "schema='pg_catalog' name='pg_class'",
        "schema='rds_own' name='t'"
      })
  void theTablesOfTheEngineAndOfRdsAreRefused(String name) {
    DatabaseDefinition definition =
        SchemaCopy.parse("<Schema><Table " + name + "><Column name='a'/></Table></Schema>");
    TestDb target = Engine.POSTGRES.fresh();
    assertThatThrownBy(() -> SchemaCopy.plan(definition, target))
        .isInstanceOf(Failure.class)
        .hasMessageEndingWith("Rename or exclude it.");
  }

  @Test
  void aPrefixMakesNoCallOfAColumn() {
    TestDb target = Engine.POSTGRES.fresh();
    String table =
        "<Table name='t'><Column name='abs'/><Index name='i'><Part value='abs' prefix='1'/></Index></Table>";
    SchemaCopy.apply(
        SchemaCopy.parse("<Schema engine='postgresql'>" + table + "</Schema>"), target);
    assertThat(target.rows("SELECT pg_get_indexdef('i'::regclass, 1, true)"))
        .containsExactly("abs");
  }

  @Test
  void aNameWithADotStaysInTheTargetsOwnDatabase() {
    TestDb target = Engine.MARIADB.fresh();
    DatabaseDefinition definition =
        SchemaCopy.parse(
            "<Schema><Table name='mysql.db'><Column name='a'/></Table><Table schema='mysql' name='db'><Column name='a'/></Table></Schema>");
    assertThat(definition.tables())
        .extracting(SchemaCopy.apply(definition, target)::tableName)
        .containsExactly(target.rows("SELECT database()").get(0) + ".mysql.db", "mysql_db");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "<Table/>",
        "<Table name='a_x0000_'/>",
        "<Table name='a'><Column name='b'/></Table><Table name='a'/>",
        "<Table name='a'><Column name='b'/><Column name='b'/></Table>",
        "<Table name='a'><Column name='b'/><Index/></Table>",
        "<Table name='a'><Column name='b'/><Index kind='primary-key'><Part value='1'/></Index></Table>",
        "<Table name='a'><Column name='b'/><ForeignKey columns='b'><Parent name='a'/></ForeignKey></Table>"
      })
  void aWrongDefinitionIsRefusedInWords(String tables) {
    assertThatThrownBy(() -> SchemaCopy.parse("<Schema>" + tables + "</Schema>"))
        .isInstanceOf(Failure.class)
        .hasMessageStartingWith("The source's schema is wrong at line 1: <");
  }

  private static String escaped(String text) {
    return text.replace("\"", "&quot;");
  }
}
