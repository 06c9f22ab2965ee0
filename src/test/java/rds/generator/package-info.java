/**
 * Random cases on live databases, judged by plain JDBC.
 *
 * <p>A seed picks some {@link rds.generator.Feature}s. {@link rds.generator.CaseModel} makes tables
 * that have them, {@link rds.generator.CaseDdl} and {@link rds.generator.CaseTasks} write those
 * down, and {@link rds.generator.CaseHistory} plays writes, migrations, restores and runs. {@link
 * rds.generator.RunOracle} and {@link rds.generator.RecoveryOracle} judge each run. Only {@link
 * rds.generator.SitePair} calls the product.
 *
 * <p>To add a feature, name it in {@code Feature}, write its DDL, XML or event, and say in {@link
 * rds.generator.ExpectedCopy} what it does to the rows and in {@link rds.generator.Obstacles} when
 * it lets a run refuse them.
 */
package rds.generator;
