<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.shardleaf</groupId>
  <artifactId>shardleaf-parent</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>

  <name>Shardleaf</name>
  <description>Off-heap page memory for the JVM, built around batches.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <modules>
    <module>bom</module>
    <module>core</module>
    <module>freelist</module>
    <module>btree</module>
    <module>hashindex</module>
    <module>durability</module>
    <module>store</module>
    <module>rebalance</module>
    <module>rebalance/example</module>
    <module>cli</module>
    <module>adapters/infinispan</module>
    <module>adapters/infinispan/example</module>
    <module>adapters/jcache</module>
    <module>adapters/jcache/spring-boot-3</module>
    <module>adapters/micrometer</module>
    <module>adapters/kafka-streams</module>
    <module>benchmarks</module>
    <module>integration-tests</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <!-- Flags for the JVMs that run tests. These live so briefly that the optimising compiler would take more time than it saves.
         The tests get it with -Plong, on JDK 25 in CI, and in the processes that they start. -->
    <argLine>-XX:TieredStopAtLevel=1</argLine>
    <test.timeout.seconds>600</test.timeout.seconds>
    <test.forks>1</test.forks>
    <!-- Failsafe does not read -DskipTests by itself. -->
    <skipTests>false</skipTests>
    <skipITs>${skipTests}</skipITs>
    <errorprone.flags>-XepDisableWarningsInGeneratedCode -XepExcludedPaths:.*/(generated-sources|generated-test-sources|stubs)/.*</errorprone.flags>
    <!-- The public API. The lint, ApiTest and scripts/check-api read this line. -->
    <api.packages>dev.shardleaf,dev.shardleaf.rebalance,dev.shardleaf.core,dev.shardleaf.freelist,dev.shardleaf.btree,dev.shardleaf.hashindex,dev.shardleaf.infinispan,dev.shardleaf.jcache,dev.shardleaf.kafka,dev.shardleaf.micrometer</api.packages>
    <kafka.version>4.4.0</kafka.version>
    <infinispan.version>16.0.15</infinispan.version>
    <slf4j.version>2.0.20</slf4j.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <!-- Only some of their classes run with no flag and no warning. ModuleRulesTest lists those. -->
      <dependency>
        <groupId>org.agrona</groupId>
        <artifactId>agrona</artifactId>
        <version>2.6.0</version>
      </dependency>
      <dependency>
        <groupId>org.jctools</groupId>
        <artifactId>jctools-core</artifactId>
        <version>4.0.7</version>
      </dependency>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>5.14.5</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>io.netty</groupId>
        <artifactId>netty-bom</artifactId>
        <version>4.2.21.Final</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>org.slf4j</groupId>
        <artifactId>slf4j-bom</artifactId>
        <version>${slf4j.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
          <configuration>
            <compilerArgs>
              <!-- A fresh JVM spends milliseconds on linking each shape of a dynamic concatenation, and none is on a hot path. -->
              <arg>-XDstringConcat=inline</arg>
            </compilerArgs>
          </configuration>
          <executions>
            <execution>
              <id>default-testCompile</id>
              <configuration>
                <useModulePath>false</useModulePath>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.6.1</version>
          <configuration>
            <useModulePath>false</useModulePath>
            <forkCount>${test.forks}</forkCount>
            <forkedProcessTimeoutInSeconds>${test.timeout.seconds}</forkedProcessTimeoutInSeconds>
            <systemPropertyVariables>
              <!-- Keeps the default secret out of the real home. -->
              <user.home>${project.build.directory}</user.home>
            </systemPropertyVariables>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-failsafe-plugin</artifactId>
          <version>3.6.1</version>
          <configuration>
            <useModulePath>false</useModulePath>
            <forkedProcessTimeoutInSeconds>${test.timeout.seconds}</forkedProcessTimeoutInSeconds>
            <systemPropertyVariables>
              <!-- Keeps the default secret out of the real home. -->
              <user.home>${project.build.directory}</user.home>
            </systemPropertyVariables>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-shade-plugin</artifactId>
          <version>3.6.2</version>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
          <configuration>
            <java>
              <includes>
                <include>src/**/*.java</include>
              </includes>
              <palantirJavaFormat>
                <version>2.103.0</version>
              </palantirJavaFormat>
            </java>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>

    <!-- Sources, Javadoc and the command's archive are made in the install phase, so that verify does not pay for them. -->
    <plugins>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
        <version>3.4.0</version>
        <executions>
          <execution>
            <phase>install</phase>
            <goals>
              <goal>jar-no-fork</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <version>3.12.0</version>
        <executions>
          <execution>
            <phase>install</phase>
            <goals>
              <goal>jar</goal>
            </goals>
            <configuration>
              <doclint>all,-missing</doclint>
              <excludePackageNames>*.internal,*.internal.*,java.lang.foreign</excludePackageNames>
              <detectOfflineLinks>false</detectOfflineLinks>
              <bottom>Licensed under the Apache License 2.0.</bottom>
              <use>false</use>
              <notimestamp>true</notimestamp>
              <quiet>true</quiet>
              <additionalJOption>-J-XX:TieredStopAtLevel=1</additionalJOption>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.7.1</version>
      </plugin>
      <!-- The default execution would run first in its phase, before there are any of those to install. -->
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <version>3.1.4</version>
        <executions>
          <execution>
            <id>default-install</id>
            <phase>none</phase>
          </execution>
          <execution>
            <id>install-last</id>
            <phase>install</phase>
            <goals>
              <goal>install</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The formatter, Error Prone and NullAway. On unless -Dquick is given. -->
    <profile>
      <id>lint</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <properties>
        <maven.compiler.failOnWarning>true</maven.compiler.failOnWarning>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <compilerArgs combine.children="append">
                <arg>-Xlint:all,-processing,-requires-automatic,-module,-try</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
              <annotationProcessorPaths combine.children="append">
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <!-- Its "missing" group wants a tag for every parameter, so ApiTest looks for missing comments. -->
                    <arg>-Xdoclint:all/protected,-missing</arg>
                    <arg>-Xdoclint/package:${api.packages}</arg>
                    <arg>-Xplugin:ErrorProne ${errorprone.flags} -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=dev.shardleaf</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>-Xplugin:ErrorProne ${errorprone.flags} -Xep:NullAway:OFF</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- -Dquick also leaves out the tests that are tagged as slow, unless -Dtest names them. -->
    <profile>
      <id>quick</id>
      <activation>
        <property>
          <name>quick</name>
        </property>
      </activation>
      <properties>
        <excludedGroups>slow</excludedGroups>
      </properties>
    </profile>
    <profile>
      <id>named-tests</id>
      <activation>
        <property>
          <name>test</name>
        </property>
      </activation>
      <properties>
        <excludedGroups/>
      </properties>
    </profile>

    <!-- Long runs: tests read shardleaf.long to choose their seed counts and durations. -->
    <profile>
      <id>long</id>
      <properties>
        <argLine>-Dshardleaf.long=true</argLine>
        <excludedGroups/>
        <test.timeout.seconds>0</test.timeout.seconds>
      </properties>
    </profile>

    <!--
      Mutation testing: mvn test -Dquick -Pmutation -pl btree -am -Dmutation.classes='*.btree.*'
      The report is in target/pit-reports. A mutant that crashes or hangs its JVM counts as detected.
    -->
    <profile>
      <id>mutation</id>
      <properties>
        <skipTests>true</skipTests>
        <!-- Lists of globs, with commas between them. -->
        <mutation.classes>*.btree.*,*.freelist.*</mutation.classes>
        <mutation.tests>*Test</mutation.tests>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>org.pitest</groupId>
            <artifactId>pitest-maven</artifactId>
            <version>1.30.2</version>
            <configuration>
              <skipTests>false</skipTests>
              <targetClasses>${mutation.classes}</targetClasses>
              <targetTests>${mutation.tests}</targetTests>
              <!-- Races are slow, and detect a mutant only by luck. -->
              <excludedGroups>race</excludedGroups>
              <failWhenNoMutations>false</failWhenNoMutations>
              <timeoutConstant>1000</timeoutConstant>
              <timeoutFactor>2</timeoutFactor>
              <outputFormats>HTML,XML</outputFormats>
              <jvmArgs>
                <!-- Every surviving mutant runs every test that reaches it, so seeded tests take fewer steps. -->
                <arg>-Dshardleaf.mutation=true</arg>
                <arg>-Xmx512m</arg>
                <arg>-XX:+UseSerialGC</arg>
                <arg>-XX:TieredStopAtLevel=1</arg>
                <arg>-XX:+SuppressFatalErrorMessage</arg>
                <arg>-XX:-CreateCoredumpOnCrash</arg>
              </jvmArgs>
            </configuration>
            <executions>
              <execution>
                <phase>test</phase>
                <goals>
                  <goal>mutationCoverage</goal>
                </goals>
              </execution>
            </executions>
            <dependencies>
              <dependency>
                <groupId>org.pitest</groupId>
                <artifactId>pitest-junit5-plugin</artifactId>
                <version>1.2.3</version>
              </dependency>
            </dependencies>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
