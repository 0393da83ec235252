<script setup>
import { ref } from "vue";

const recipes = ref([]);
fetch("/api/werken").then(async (response) => (recipes.value = await response.json()));
</script>

<template>
  <h1>Kookboek</h1>
  <p v-for="{ id, title } in recipes" :key="id">
    <RouterLink :to="`/recept/${id}`">{{ title }}</RouterLink>
  </p>
</template>
