<?xml version="1.0" encoding="UTF-8"?>
<!-- Merges the folders of parts.xml into bin/, one lib/, and a list of jars for each program in classpath/. -->
<project default="layout">
  <property name="parts" location="${target}/parts"/>
  <property name="next" location="${target}/next"/>

  <macrodef name="program">
    <attribute name="name"/>
    <sequential>
      <pathconvert property="@{name}.jars" pathsep="&#10;">
        <sort>
          <fileset dir="${parts}/@{name}"/>
        </sort>
        <flattenmapper/>
      </pathconvert>
      <echo file="${next}/classpath/@{name}.txt" message="${@{name}.jars}&#10;"/>
      <move todir="${next}/lib">
        <fileset dir="${parts}/@{name}" includes="*.jar"/>
      </move>
    </sequential>
  </macrodef>

  <target name="layout">
    <delete dir="${next}"/>
    <program name="broker"/>
    <program name="controller"/>
    <program name="gateway"/>
    <program name="cli"/>
    <delete dir="${parts}"/>
    <copy file="${basedir}/src/main/bin/baton" todir="${next}/bin"/>
    <chmod file="${next}/bin/baton" perm="755"/>
    <!-- Dated at the build's start, so that ./baton sees a source that was edited while it ran. -->
    <touch file="${next}/built" datetime="${started}" pattern="yyyy-MM-dd HH:mm:ss.SSS Z"/>
    <!-- Old jars are unlinked and never written over: running nodes still read them. -->
    <delete dir="${target}/baton"/>
    <move file="${next}" tofile="${target}/baton"/>
  </target>
</project>
