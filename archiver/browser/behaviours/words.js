// The words on buttons and in banners, without capitals and accents. Each list has Dutch and English first,
// then German, French, Spanish, Italian, Portuguese, the Nordic languages, Polish and others.

const plain = (text) =>
  text
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}€$£?×✕✖]+/gu, " ")
    .trim();

// Matches any of the words. * stands for the rest of a word, and _ for a space.
function words(list) {
  const each = list
    .trim()
    .split(/\s+/)
    .map((word) => word.replaceAll("*", "[^ ]*").replaceAll("_", " "));
  return new RegExp(`(?:^| )(?:${each.join("|").normalize("NFD").replace(/\p{M}/gu, "")})(?=$|[ ?])`);
}

const PAYS =
  words(`*[€$£]* eur euro chf kr zł abo *abonn* abbon* betaal* betalen koop kopen per_maand word_lid
  advertentievrij subscri* pay paid buy purchase per_month premium upgrade trial ad_free pur kaufen bezahl*
  werbefrei* payer payant acheter suscri* pagar paga pago comprar acquista assin[ae]* prenumer* kup tilaa`);

const ACTS = words(`bestel bestellen afrekenen winkelwagen winkelmand* verwijder* wis wissen stem stemmen
  verstuur* verzend* uitloggen afmelden aanmelden inloggen inschrijven uitschrijven opzeggen doneer doneren
  reserveer reserveren toevoegen voeg volg volgen markeer* archiveer archiveren publiceer publiceren
  order checkout cart basket delete remove clear discard vote upvote downvote like follow unfollow send submit
  log_?(?:out|off|in) sign_?(?:out|off|in|up) unsubscribe cancel donate reserve add mark publish approve
  confirm unlock redeem *löschen entfernen abmelden anmelden *senden abstimmen warenkorb hinzufügen
  commander supprimer envoyer voter *déconne* panier ajouter eliminar borrar enviar votar cerrar_sesión
  añadir elimina invia vota esci ordina aggiungi excluir sair radera slet slett logga_ut log_u[dt] usuń wyloguj*`);

// Consent

const COOKIES = words(`*cookie* tracker* tracking* traceur* kakor informasjonskaps* eväste* ciastecz* süti*
  kolačić* piškot* slapuk* sīkdat* küpsis* çerez* galetes бисквитк*`);
const PRIVACY = words(`toestemming *privacy* persoon*gegevens persoonlijke_(?:gegevens|informatie) consent*
  personal_(?:data|information) einwilligung* zustimmung datenschutz* personenbezogen* persönliche*_daten *_personnelles
  confidentialité privacidad* *_personal(?:es|i)? *_pessoais personliga personuppgift* henkilötie* consenso samty* suostumu* zgod* prywatno*`);
const PURPOSES = words(`advert* anal[yi]* statisti* marketing partner* partenaires socios doel* derden
  purposes third_part* werbung zwecke* publici* pubblici* finali* fins fines reklam*
  but propósitos scopi syften ändamål formål tarkoituks*`);
const TERMS = words(`*voorwaarden terms agb nutzungsbedingungen conditions términos termini`);

const REFUSE =
  words(`weiger* afwijzen wijs_*_?af nee geen liever_niet reject* withdraw refus* declin* deny disagree* disallow
  disable opt_out no_thank* ^no$ *ablehn* lehne verweiger* verbiete* verwerfen nein ^non$ non_merci interdire rechaz* deneg* no_gracias
  rifiut* nega no_grazie rejeit* recus* rebutj* avvis* avböj* neka afvis* avslå nej nei hylkää kiellä kieltäydy*
  odrzu* odmów* odmaw* odmít* odmiet* nesouhlas* *utasít* resping* refuz* odbij* zavrn* atmesti noraid*
  keeldu* keela nekt zablokuj proíbe descartar atsisak* reddet* απόρριψη отхвърл* отклон*`);
const NOT =
  words(`niet zonder not don_?t without nicht ohne sans pas sin senza sem no non não inte ikke utan uden
  uten nie bez nem nu`);
const NECESSARY = words(`noodzakelijk* functione* essenti* *nodige vereiste minima* basis* necessar* required
  functional notwendig* erforderlich* essenziell* nécessaire* necesaria* esencial* essenzial* tecnici essencia*
  nödvändig* n[øo]dvendig* välttämättöm* niezbędn* wymagan* grundläggande необходим* nezbytn* nutné szükséges*`);
const NECESSARY_ALONE = words(`noodzakelijk* essenti* necessar* required notwendig* essenziell* nécessaire*`);
const ONLY = words(`alleen enkel uitsluitend slechts gebruik only just use nur uniquement seulement solo sólo
  soltanto apenas somente endast bara kun bare vain tylko pouze jen csak`);
const OFF = words(`uit off aus`);
const OBJECTS = words(`bezwaar object opt_out do_not_sell widerspr*`); // a box that refuses when it is on
const MANAGE =
  words(`beheer beheren aanpassen wijzig* manage customi[sz]e change edit verwalten anpassen gérer
  adjust manager ajustar gerenciar seleccionar dostosuj zarządza* zmień`);
const ACCEPT = words(`accept* akkoord toestaan sta_*_?toe aanvaard* instemmen prima begrepen ja ok oke okay
  agree* allow* enable (?:^|i_)consent$ yes got_it understand understood *akzept* zustimm* stimme einverstanden erlaub* zulassen
  annehmen verstanden accord autoris* compris oui acept* permit* acuerdo entendido accett* acconsent* consenti
  aceit* concordo godkänn* tillåt* tillad* tillat* godta* hyväksy* salli *akcept* zgadzam zgod[aę] rozumiem zezw* souhlas*
  přijm* povol* *fogad*`);
const CONTINUE = words(`doorgaan verder continu* proceed weiter fortfahren`);
const ALL =
  words(`all alle alles allen allemaal everything tout tous toutes tod[oa]s? tutt[oie] tudo alla allt
  kaikki wszystk* vše* összes* minde?n?t?`);
const SAVE = words(`opslaan bewaar bewaren sla_*_?op bevestig* toepassen save confirm* apply submit speicher*
  bestätig* übernehmen enregistr* sauvegard* valider guardar salva* conferm* spara gem lagre bekräfta bekræft
  tallenna vahvista zapisz potwierd* ulož* mentés*`);
const SELECTION =
  words(`selectie geselecteerd* selection selected auswahl ausgewählte* sélection* udvalgte valgt vybrané selecci*
  selezion* seleç* selecion* urval valda valgte valitut valinta wybran* wybór`);
const SETTINGS = words(`*instelling* instellen *voorkeur* opties kiezen keuzes? settings
  preferen* options choose choices configur* purposes *einstellung*
  optionen konfigur* auswählen wählen paramètr* paramétr* personnalis* choisir réglages ajustes personaliz*
  gesti* opciones elegir impostazioni preferenze opzioni scegli* defini* gerir escolher *inställning* anpassa
  *indstilling* *innstilling* tilpas* *asetuks* ustawie* präferenz* controls nastav* beállítás*`);
const DETAILS = words(
  `details? detalles einzelheiten szczegóły meer_info* meer_weten learn_more more_info* mehr_erfahren savoir_plus`,
);
const CLOSE = words(`^[x×✕✖]$ sluit sluiten verberg* close dismiss hide schlie(?:ß|ss)en fermer cerrar chiudi
  fechar stäng luk lukk sulje zamknij zavřít bezár*`);

// More content

const LOAD = words(`laad laden inladen load loading nachladen charger cargar carica carregar ladda indlæs last
  lataa załaduj wczytaj načíst`);
const SHOW = words(`toon tonen bekijk bekijken weergeven lees lezen zien show view see read display expand
  anzeigen zeigen zeige ansehen afficher voir lire ver mostrar leer mostra vedi visualizza leggi visa vis se
  näytä pokaż zobacz zobrazit`);
const MORE = words(`meer oudere? eerdere volgende alle alles verder more older earlier previous next all mehr
  weitere* ältere* plus davantage suite tout más mais altr[oie] più fler mer mere flere lisää więcej další více`);
const CONTENT =
  words(`\\d+ nog de van *berichten artikel* nieuws* resultaten reacties foto* s video* producten
  items results posts articles news stories comments replies entries photos images products events
  ergebnisse beiträge kommentare d résultats actualités resultados noticias risultati articoli`);
const UNFOLD = words(`uitklappen uitvouwen weiterlesen continue_reading`);
const NEXT =
  words(`volgende next weiter nächste* suivante? siguiente successiv[oa] avanti próxim[oa] nästa næste
  neste seuraava następn*`);
